executable('orders', 'orders.c', dependencies: threads, override_options: 'b_sanitize=none')
