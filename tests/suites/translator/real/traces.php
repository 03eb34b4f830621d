<?php
// Hot loops and calls whose types change, and an exception, for PHP's compiler.
function add($a, $b)
{
    return $a + $b;
}

$sum = 0;
for ($i = 0; $i < 3000; $i++) {
    try {
        $sum = add($sum, $i < 2000 ? intdiv($i, $i % 500) : $i / 4);
    } catch (DivisionByZeroError $error) {
        echo $error->getMessage(), "\n";
    }
}
$jit = opcache_get_status()["jit"];
echo $sum, $jit["on"] && $jit["buffer_free"] < $jit["buffer_size"] ? " compiled\n" : "\n";
