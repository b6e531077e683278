-- SPDX-License-Identifier: GPL-2.0
-- Traces that stay in generated code, and traces that call the run time.
io.write("ready\n"):flush()
while true do
	local words, sum = {}, 0

	for i = 1, 200 do words[i] = tostring(i * 7919 % 2003) end
	for i = 1, 20000 do sum = sum + #words[i % 200 + 1] end
	for i = 1, 50000 do sum = sum * 0.5 + i end
end
