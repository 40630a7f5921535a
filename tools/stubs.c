int run_program(){return 1;} int show_info(){return 1;} int check_backends(){return 1;}
