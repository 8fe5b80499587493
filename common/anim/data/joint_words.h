// What riggers' names for joints say, whatever their case, separators and namespace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace posewire::anim {

// "Hips" for "mixamorig1:Hips", "Armature|Hips" and "mixamorig_Hips".
std::string_view without_namespace(std::string_view name);

// Views into the name: "DEF", "upper", "Arm", "L" and "001" for "DEF-upperArm.L001".
std::vector<std::string_view> split_words(std::string_view name);

// Those of the name without its namespace, in lower case.
std::vector<std::string> words_of(std::string_view name);

// Whether it is named as an animator's handle is, such as an IK target, which moves no skin.
bool is_control_name(std::string_view name);

// Whether an importer made it up, as "#3", for a joint that had none.
bool is_made_up_name(std::string_view name);

}  // namespace posewire::anim
