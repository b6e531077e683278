% SPDX-License-Identifier: GPL-2.0
-module(calls).
-export([start/0]).

descend(0) -> length(integer_to_list(lists:sum(lists:seq(1, 100))));
descend(Depth) -> descend(Depth - 1) + descend(Depth - 1).

loop() -> descend(4), loop().

start() -> io:format("ready~n"), loop().
