--[==[ Every form that the parser knows. ]==]
local wave = {
	Properties = {Looping = false; Priority = "Action2", Note = [[long]], Gone = nil},
	Keyframes = {
		{Time = 1 / 2, UpperTorso = {['He\97\x64'] = {CFrame = CFrame.identity}}}, -- Escapes.
		{Time = 0x2 ^ -1 + 0b1 % 3 // 1, ["\u{e9}\z \n"] = {CFrame = CFrame.new(1_0, .5, 5e-1, 0, 0, 1, 1)}},
		{Time = (3), Head = {CFrame = CFrame.new(0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1) * CFrame.fromOrientation(math.pi, 1, 2)}},
	},
}
return wave
