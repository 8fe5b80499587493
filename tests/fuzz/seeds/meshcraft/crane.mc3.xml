<?xml version="1.0" encoding="UTF-8"?>
<mc3 version="0.3" unit="centimeter" coordinate_system="right_handed_z_up" euler_order="ZXY">
  <materials>
    <material id="paint" roughness="0.3" metallic="1">
      <base_color>0.9 0.6 0.1 1</base_color>
      <emissive_color>2 0 0</emissive_color>
    </material>
  </materials>
  <definitions>
    <definition id="hook">
      <torus name="Ring" major_radius="8" minor_radius="2" position="0 0 -10"/>
    </definition>
  </definitions>
  <objects>
    <group name="Tower" position="0 0 100" rotation="0 0 15">
      <box name="Jib" size="200 10 10" pivot="-100 0 0" position="100 0 0" material="paint">
        <deform scale="1 2 1"/>
        <instance name="Hook" definition="hook" position="90 0 0" scale="1.5" visible="true"/>
      </box>
    </group>
  </objects>
  <actions>
    <action name="Swing" duration="2" loop="true" time_scale="2">
      <clip name="Back" start="0.5" end="1.5" playback_rate="0.5" reverse="true"/>
      <channel target="Jib" property="rotation.z">
        <keyframe time="0" value="0" interp="cubic"><handle_right dt="0.3" dv="40"/></keyframe>
        <keyframe time="1" value="90" interp="linear"><handle_left dt="-0.3" dv="10"/></keyframe>
        <keyframe time="2" value="720"/>
      </channel>
      <channel target="Hook" property="position.z">
        <keyframe time="0" value="0" interp="step"/>
        <keyframe time="1" value="-50.5"/>
      </channel>
      <channel target="Hook" property="visible">
        <keyframe time="0" value="1"/>
        <keyframe time="2" value="0"/>
      </channel>
      <channel target="Jib" property="material.emissive.g">
        <keyframe time="0" value="0"/>
        <keyframe time="2" value="3"/>
      </channel>
      <channel target="Jib" property="deform.x">
        <keyframe time="0" value="1"/>
        <keyframe time="2" value="1.5"/>
      </channel>
    </action>
  </actions>
</mc3>
