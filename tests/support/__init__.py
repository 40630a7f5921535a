"""What the tests share: inputs, ways to call triblas, and device memory."""
