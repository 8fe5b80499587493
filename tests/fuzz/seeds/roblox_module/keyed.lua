return {
	Properties = {Looping = true, Priority = Enum.AnimationPriority.Movement},
	Keyframes = {
		[0] = {["HumanoidRootPart"] = {["Torso"] = {["Right Arm"] = {}}}},
		[0.25] = {
			["Torso"] = {
				CFrame = CFrame.new(0, 0.1, -0.25) * CFrame.Angles(math.rad(5.5), 0, 0),
				["Right Arm"] = {CFrame = CFrame.Angles(0, 0, math.rad(-80))},
			},
		},
	}
}
