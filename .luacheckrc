std = "lua54"
max_line_length = 120
read_globals = {"lab"}
globals = {"judge_source", "judge_runs"}

-- It removes and replaces parts of the standard library.
files["src/judge/script/prelude.lua"] = {ignore = {"121", "122", "532"}}
