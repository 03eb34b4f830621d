executable('old-kernel', 'old-kernel.c', override_options: 'b_sanitize=none')
