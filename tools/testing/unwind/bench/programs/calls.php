<?php
// SPDX-License-Identifier: GPL-2.0
function checksum(int $seed): int
{
	for ($step = 0; $step < 100; $step++)
		$seed = ($seed * 5 + $step) & 0xffff;
	return $seed + strlen(dechex($seed));
}

function descend(int $depth): int
{
	return $depth ? descend($depth - 1) + descend($depth - 1) : checksum($depth + 1);
}

if (!opcache_get_status()['jit']['on'])
	exit(1);
echo "ready\n";
while (true)
	descend(4);
