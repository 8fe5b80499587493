<?xml version="1.0" encoding="UTF-8"?>
<!-- A warning light, 1.2 m tall. Its action shows the animated values that are not transforms. -->
<mc3 version="0.3" model="Beacon">
  <materials>
    <material id="steel" roughness="0.4" metallic="1"><base_color>0.35 0.38 0.42</base_color></material>
    <material id="lamp" roughness="0.2"><base_color>1 0.7 0.1</base_color></material>
    <material id="flash"><base_color>1 0.95 0.7</base_color></material>
  </materials>

  <objects>
    <box name="Base" size="0.4 0.1 0.4" position="0 0.05 0" material="steel">
      <box name="Post" size="0.08 0.9 0.08" position="0 0.5 0" material="steel">
        <box name="Lamp" size="0.2 0.2 0.2" position="0 0.55 0" material="lamp">
          <box name="Flash" size="0.8 0.05 0.05" material="flash"/>
        </box>
      </box>
    </box>
  </objects>

  <actions>
    <!-- The lamp turns, swells and goes from amber to red. The flash blinks twice a turn. -->
    <action name="Pulse" duration="2" loop="true">
      <channel target="Lamp" property="rotation.y">
        <keyframe time="0" value="0"/><keyframe time="2" value="360"/>
      </channel>
      <channel target="Lamp" property="deform.x">
        <keyframe time="0" value="1" interp="cubic"/><keyframe time="1" value="1.5" interp="cubic"/>
        <keyframe time="2" value="1"/>
      </channel>
      <channel target="Lamp" property="deform.z">
        <keyframe time="0" value="1" interp="cubic"/><keyframe time="1" value="1.5" interp="cubic"/>
        <keyframe time="2" value="1"/>
      </channel>
      <channel target="Lamp" property="material.baseColor.g">
        <keyframe time="0" value="0.7"/><keyframe time="1" value="0.05"/><keyframe time="2" value="0.7"/>
      </channel>
      <channel target="Flash" property="visible">
        <keyframe time="0" value="1" interp="step"/><keyframe time="0.4" value="0" interp="step"/>
        <keyframe time="1" value="1" interp="step"/><keyframe time="1.4" value="0" interp="step"/>
      </channel>
    </action>
  </actions>
</mc3>
