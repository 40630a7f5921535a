#include "pipeline.h"

#include "operation.h"
#include "plans/choice.h"

static tb_matrix *matrix_of(tb_problem *p, gpu_part part) {
    return part == GPU_SLICE_A ? &p->a : part == GPU_SLICE_C ? &p->c : &p->b;
}

/* A part that is read goes up, and one that is written comes down. */
static tb_role role_of(const gpu_slice *slice, gpu_part part) {
    const tb_definition *d = tb_definition_of(&slice->problem);
    const tb_role roles[] = {d->roles.a, d->roles.c, d->roles.b, d->roles.pivots, d->roles.info};
    return part == slice->resident || !slice->problem.batch ? TB_UNUSED : roles[part];
}

static int64_t bytes_for_each_item(gpu_slice *slice, gpu_part part) {
    if (!role_of(slice, part))
        return 0;
    if (part == GPU_SLICE_INFO)
        return sizeof(int64_t);
    if (part == GPU_SLICE_PIVOTS)
        return slice->problem.pivots.count * (int64_t)sizeof(int64_t);
    return gpu_packed_bytes(matrix_of(&slice->problem, part), slice->problem.type);
}

int64_t gpu_item_bytes(const tb_problem *p) {
    gpu_slice slice = {*p, GPU_NO_OPERAND, 0};
    int64_t bytes = 0;
    for (gpu_part part = 0; part < GPU_NO_OPERAND; part++)
        bytes += bytes_for_each_item(&slice, part);
    return bytes;
}

int64_t gpu_integer_bytes(const tb_problem *p) {
    const tb_definition *definition = tb_definition_of(p);
    return ((definition->roles.pivots ? p->pivots.count : 0) + (definition->roles.info ? 1 : 0)) *
           (int64_t)sizeof(int64_t);
}

int64_t gpu_column_bytes(const tb_matrix *m, triblas_type type) {
    return tb_round_up(m->rows, GPU_LINE_ALIGNMENT) * tb_element_size(type);
}

int64_t gpu_columns_per_slice(int64_t slice_bytes, int64_t column_bytes) {
    int64_t columns = tb_max(1, slice_bytes / column_bytes);
    int64_t unit = columns >= GPU_GRANULE          ? GPU_GRANULE
                   : columns >= GPU_LINE_ALIGNMENT ? GPU_LINE_ALIGNMENT
                                                   : 1;
    return columns / unit * unit;
}

gpu_slice gpu_copy_slice(const tb_problem *copy, gpu_part resident, int64_t first, int64_t end,
                         int64_t slice_bytes) {
    int64_t top = copy->a.region == TB_WHOLE ? 0 : first;
    tb_matrix rest = tb_block(copy->a, top, first, copy->a.rows - top, end - first);
    int64_t count =
        tb_min(gpu_columns_per_slice(slice_bytes, gpu_column_bytes(&rest, copy->type)), rest.cols);
    gpu_slice slice = {*copy, resident, resident == GPU_SLICE_A ? count : 0};
    slice.problem.a = tb_cols(rest, 0, count);
    slice.problem.b = tb_block(copy->b, top, first, rest.rows, count);
    return slice;
}

static tb_matrix packed(gpu_stage *stage, gpu_part part, const void *buffer) {
    tb_problem *p = &stage->slice.problem;
    return gpu_packed(matrix_of(p, part), buffer, stage->start[part] / tb_element_size(p->type));
}

/* The bytes from the first part that has this role to the last. */
static gpu_space range_of(const gpu_stage *stage, tb_role role) {
    gpu_space range = {stage->on_device, 0, 0};
    for (gpu_part part = 0; part < GPU_NO_OPERAND; part++)
        if (role_of(&stage->slice, part) & role) {
            range.offset = range.bytes ? range.offset : stage->start[part];
            range.bytes = stage->start[part + 1] - range.offset;
        }
    return range;
}

static int add_transfers(gpu_transfer transfers[], int count, gpu_stage *stage, tb_role role) {
    tb_problem *p = &stage->slice.problem;
    bool is_unpacking = role == TB_WRITTEN;
    for (gpu_part part = 0; part < GPU_SLICE_PIVOTS; part++)
        if (role_of(&stage->slice, part) & role)
            transfers[count++] = (gpu_transfer){
                p, matrix_of(p, part),
                packed(stage, part, is_unpacking ? stage->downloaded : stage->to_upload),
                is_unpacking};
    return count;
}

static int64_t first_word(const gpu_stage *stage, gpu_part part) {
    return stage->start[part] / (int64_t)sizeof(int64_t);
}

static void pack_integers(const gpu_stage *stage) {
    const tb_problem *p = &stage->slice.problem;
    int64_t *words = (int64_t *)stage->to_upload;
    if (role_of(&stage->slice, GPU_SLICE_PIVOTS) & TB_READ)
        gpu_pack_pivots(words + first_word(stage, GPU_SLICE_PIVOTS), p);
    if (role_of(&stage->slice, GPU_SLICE_INFO) & TB_READ)
        memcpy(words + first_word(stage, GPU_SLICE_INFO), tb_info_of(p),
               (size_t)p->batch * sizeof *words);
}

static void unpack_integers(const gpu_stage *stage) {
    const tb_problem *p = &stage->slice.problem;
    const int64_t *words = (const int64_t *)stage->downloaded;
    if (role_of(&stage->slice, GPU_SLICE_PIVOTS) & TB_WRITTEN)
        gpu_unpack_pivots(p, words + first_word(stage, GPU_SLICE_PIVOTS));
    if (role_of(&stage->slice, GPU_SLICE_INFO) & TB_WRITTEN)
        memcpy(tb_info_of(p), words + first_word(stage, GPU_SLICE_INFO),
               (size_t)p->batch * sizeof *words);
}

static void pack_and_unpack(gpu_pipeline *line) {
    gpu_stage *back = &line->stages[GPU_UNPACK];
    gpu_transfer transfers[GPU_MOST_TRANSFERS];
    int count = add_transfers(transfers, 0, &line->stages[GPU_PACK], TB_READ);
    count = add_transfers(transfers, count, back, TB_WRITTEN);
    gpu_run_transfers(line->config, line->threads, count, transfers);
    pack_integers(&line->stages[GPU_PACK]);
    unpack_integers(back);
    line->finished += back->slice.units;
}

static void compute(gpu_pipeline *line, tb_report *report) {
    gpu_stage *stage = &line->stages[GPU_COMPUTE];
    tb_problem p = stage->slice.problem;
    if (!p.batch)
        return;
    for (gpu_part part = 0; part < GPU_SLICE_PIVOTS; part++)
        if (role_of(&stage->slice, part))
            *matrix_of(&p, part) = packed(stage, part, stage->on_device);
    p.pivots = gpu_packed_pivots(&p.pivots, stage->on_device, first_word(stage, GPU_SLICE_PIVOTS));
    p.info = (tb_info){stage->on_device, first_word(stage, GPU_SLICE_INFO)};
    p.first_item = 0;
    gpu_run(line->context, &p, report);
    gpu_flush(line->context->queue, report);
}

void gpu_free_pipeline(gpu_pipeline *line) {
    for (int i = 0; i < GPU_DEVICE_BUFFERS; i++)
        gpu_free(line->context->device, line->device_buffers[i]);
    for (int i = 0; i < GPU_UPLOAD_BUFFERS; i++)
        gpu_unpin(line->up, line->upload_buffers[i]);
    for (int i = 0; i < GPU_DOWNLOAD_BUFFERS; i++)
        gpu_unpin(line->up, line->download_buffers[i]);
    *line =
        (gpu_pipeline){line->config, line->context, line->up, line->down, .threads = line->threads};
}

static void grow_buffers(gpu_pipeline *line, int64_t bytes, tb_report *report) {
    gpu_free_pipeline(line);
    for (int i = 0; i < GPU_DEVICE_BUFFERS; i++)
        line->device_buffers[i] = gpu_allocate(line->context->device, bytes, report);
    for (int i = 0; i < GPU_UPLOAD_BUFFERS; i++)
        line->upload_buffers[i] = gpu_pin(line->up, bytes, report);
    for (int i = 0; i < GPU_DOWNLOAD_BUFFERS; i++)
        line->download_buffers[i] = gpu_pin(line->up, bytes, report);
    line->buffer_bytes = report->status ? 0 : bytes;
}

void gpu_begin_slices(gpu_pipeline *line, int64_t bytes, tb_report *report) {
    if (bytes > line->buffer_bytes && !report->status)
        grow_buffers(line, bytes, report);
    memset(line->stages, 0, sizeof line->stages);
    line->turns = line->finished = 0;
}

static void place(const gpu_pipeline *line, gpu_stage *stage, const gpu_slice *slice,
                  tb_report *report) {
    stage->slice = *slice;
    for (gpu_part part = 0; part < GPU_NO_OPERAND; part++)
        stage->start[part + 1] =
            stage->start[part] + bytes_for_each_item(&stage->slice, part) * slice->problem.batch;
    if (stage->start[GPU_NO_OPERAND] > line->buffer_bytes)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "the device memory that may be used is too small");
}

void gpu_begin_turn(gpu_pipeline *line, const gpu_slice *slice, tb_report *report) {
    int64_t turn = line->turns++;
    gpu_stage *stage = &line->stages[GPU_PACK];
    *stage = (gpu_stage){.to_upload = line->upload_buffers[turn % GPU_UPLOAD_BUFFERS].memory,
                         .downloaded = line->download_buffers[turn % GPU_DOWNLOAD_BUFFERS].memory,
                         .on_device = line->device_buffers[turn % GPU_DEVICE_BUFFERS]};
    if (slice)
        place(line, stage, slice, report);
    stage = &line->stages[GPU_UPLOAD];
    gpu_space range = range_of(stage, TB_READ);
    if (range.bytes) {
        gpu_upload(line->up, range.buffer, range.offset, stage->to_upload + range.offset,
                   range.bytes, report);
        gpu_flush(line->up, report);
    }
    stage = &line->stages[GPU_DOWNLOAD];
    range = range_of(stage, TB_WRITTEN);
    if (range.bytes) {
        gpu_download(line->down, stage->downloaded + range.offset, range.buffer, range.offset,
                     range.bytes, report);
        gpu_flush(line->down, report);
    }
    compute(line, report);
}

void gpu_send_back(gpu_pipeline *line, const gpu_slice *slice, tb_report *report) {
    place(line, &line->stages[GPU_COMPUTE], slice, report);
    compute(line, report);
}

void gpu_end_turn(gpu_pipeline *line, tb_report *report) {
    if (!report->status)
        pack_and_unpack(line);
    if (line->stages[GPU_COMPUTE].slice.problem.batch)
        gpu_finish(line->context->queue, report);
    if (range_of(&line->stages[GPU_DOWNLOAD], TB_WRITTEN).bytes)
        gpu_finish(line->down, report);
    if (range_of(&line->stages[GPU_UPLOAD], TB_READ).bytes)
        gpu_finish(line->up, report);
    memmove(&line->stages[1], &line->stages[0], (GPU_STAGES - 1) * sizeof *line->stages);
}

/* Into the buffer that has just been unpacked. */
const void *gpu_peek(gpu_pipeline *line, gpu_space range, tb_report *report) {
    char *spare = line->download_buffers[(line->turns - 1) % GPU_DOWNLOAD_BUFFERS].memory;
    gpu_download(line->context->queue, spare, range.buffer, range.offset, range.bytes, report);
    gpu_finish(line->context->queue, report);
    return spare;
}

void gpu_send(gpu_pipeline *line, const gpu_slice *slice, tb_report *report) {
    if (report->status)
        return;
    gpu_begin_turn(line, slice, report);
    gpu_end_turn(line, report);
}

int64_t gpu_end_slices(gpu_pipeline *line, tb_report *report) {
    for (int stage = GPU_UPLOAD; stage < GPU_STAGES; stage++)
        gpu_send(line, NULL, report);
    return line->finished;
}
