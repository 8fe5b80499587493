<?xml version="1.0" encoding="UTF-8"?>
<!--
  A box humanoid, 1.8 m tall, facing +Z with its soles on y = 0. Each box is a joint that turns
  about its pivot. Negative rotation.x swings a limb forwards. Every action plays in place.
-->
<mc3 version="0.3" model="Hero">
  <materials>
    <material id="skin" roughness="0.8"><base_color>0.75 0.4 0.22</base_color></material>
    <material id="hair" roughness="0.8"><base_color>0.07 0.03 0.015</base_color></material>
    <material id="eyes" roughness="0.8"><base_color>0.01 0.01 0.02</base_color></material>
    <material id="shirt" roughness="0.8"><base_color>0.02 0.36 0.42</base_color></material>
    <material id="trousers" roughness="0.8"><base_color>0.05 0.08 0.2</base_color></material>
    <material id="shoes" roughness="0.8"><base_color>0.9 0.2 0.03</base_color></material>
  </materials>

  <objects>
    <box name="Hips" size="0.325 0.16 0.2" position="0 0.97 0" material="trousers">
      <box name="Spine" size="0.3 0.2 0.185" position="0 0.16 0" pivot="0 -0.08 0" material="shirt">
        <box name="Chest" size="0.38 0.28 0.22" position="0 0.22 0" pivot="0 -0.14 0" material="shirt">
          <box name="Neck" size="0.09 0.09 0.09" position="0 0.17 0" pivot="0 -0.04 0" material="skin">
            <box name="Head" size="0.21 0.23 0.22" position="0 0.145 0.01" pivot="0 -0.115 -0.01" material="skin">
              <box name="Hair" size="0.23 0.09 0.24" position="0 0.095 -0.005" material="hair"/>
              <box name="LeftEye" size="0.03 0.04 0.01" position="0.048 0.005 0.112" material="eyes"/>
              <box name="RightEye" size="0.03 0.04 0.01" position="-0.048 0.005 0.112" material="eyes"/>
            </box>
          </box>
          <box name="LeftUpperArm" size="0.105 0.33 0.115" position="0.245 -0.035 0" pivot="0 0.115 0" material="shirt">
            <box name="LeftLowerArm" size="0.085 0.27 0.09" position="0 -0.28 0" pivot="0 0.125 0" material="skin">
              <box name="LeftHand" size="0.05 0.14 0.1" position="0 -0.195 0" pivot="0 0.06 0" material="skin"/>
            </box>
          </box>
          <box name="RightUpperArm" size="0.105 0.33 0.115" position="-0.245 -0.035 0" pivot="0 0.115 0" material="shirt">
            <box name="RightLowerArm" size="0.085 0.27 0.09" position="0 -0.28 0" pivot="0 0.125 0" material="skin">
              <box name="RightHand" size="0.05 0.14 0.1" position="0 -0.195 0" pivot="0 0.06 0" material="skin"/>
            </box>
          </box>
        </box>
      </box>
      <box name="LeftUpperLeg" size="0.14 0.46 0.16" position="0.088 -0.26 0" pivot="0 0.22 0" material="trousers">
        <box name="LeftLowerLeg" size="0.115 0.43 0.125" position="0 -0.415 0" pivot="0 0.205 0" material="trousers">
          <box name="LeftFoot" size="0.125 0.09 0.26" position="0 -0.25 0.06" pivot="0 0.035 -0.06" material="shoes"/>
        </box>
      </box>
      <box name="RightUpperLeg" size="0.14 0.46 0.16" position="-0.088 -0.26 0" pivot="0 0.22 0" material="trousers">
        <box name="RightLowerLeg" size="0.115 0.43 0.125" position="0 -0.415 0" pivot="0 0.205 0" material="trousers">
          <box name="RightFoot" size="0.125 0.09 0.26" position="0 -0.25 0.06" pivot="0 0.035 -0.06" material="shoes"/>
        </box>
      </box>
    </box>
  </objects>

  <actions>
    <!-- One slow breath, with the knees just unlocked. -->
    <action name="Idle" duration="3" loop="true">
      <channel target="Hips" property="position.y">
        <keyframe time="0" value="0.961" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="0.966" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="0.961" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="LeftUpperLeg" property="rotation.x">
        <keyframe time="0" value="-8.2" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-5.5" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="-8.2" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="LeftLowerLeg" property="rotation.x">
        <keyframe time="0" value="16.7" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="11.1" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="16.7" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="LeftFoot" property="rotation.x">
        <keyframe time="0" value="-8.4" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-5.6" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="-8.4" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="RightUpperLeg" property="rotation.x">
        <keyframe time="0" value="-8.2" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-5.5" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="-8.2" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="RightLowerLeg" property="rotation.x">
        <keyframe time="0" value="16.7" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="11.1" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="16.7" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="RightFoot" property="rotation.x">
        <keyframe time="0" value="-8.4" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-5.6" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="-8.4" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="Chest" property="rotation.x">
        <keyframe time="0" value="2" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-1.5" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="2" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="Head" property="rotation.x">
        <keyframe time="0" value="1" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-1" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="1" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="LeftUpperArm" property="rotation.z">
        <keyframe time="0" value="4" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="6.5" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="4" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="LeftLowerArm" property="rotation.x"><keyframe time="0" value="-12"/></channel>
      <channel target="RightUpperArm" property="rotation.z">
        <keyframe time="0" value="-4" interp="cubic"><handle_right dt="0.5"/></keyframe>
        <keyframe time="1.5" value="-6.5" interp="cubic"><handle_left dt="-0.5"/><handle_right dt="0.5"/></keyframe>
        <keyframe time="3" value="-4" interp="cubic"><handle_left dt="-0.5"/></keyframe>
      </channel>
      <channel target="RightLowerArm" property="rotation.x"><keyframe time="0" value="-12"/></channel>
    </action>

    <!-- Made for 1.35 m/s. The left heel lands at 0 and the right one half way. -->
    <action name="Walk" duration="1" loop="true">
      <channel target="Hips" property="position.y">
        <keyframe time="0" value="0.923"/><keyframe time="0.05" value="0.923"/><keyframe time="0.1" value="0.931"/>
        <keyframe time="0.15" value="0.943"/><keyframe time="0.2" value="0.955"/><keyframe time="0.25" value="0.963"/>
        <keyframe time="0.3" value="0.963"/><keyframe time="0.35" value="0.955"/><keyframe time="0.4" value="0.943"/>
        <keyframe time="0.45" value="0.931"/><keyframe time="0.5" value="0.923"/><keyframe time="0.55" value="0.923"/>
        <keyframe time="0.6" value="0.931"/><keyframe time="0.65" value="0.943"/><keyframe time="0.7" value="0.955"/>
        <keyframe time="0.75" value="0.963"/><keyframe time="0.8" value="0.963"/><keyframe time="0.85" value="0.955"/>
        <keyframe time="0.9" value="0.943"/><keyframe time="0.95" value="0.931"/><keyframe time="1" value="0.923"/>
      </channel>
      <channel target="LeftUpperLeg" property="rotation.x">
        <keyframe time="0" value="-26.7"/><keyframe time="0.05" value="-30.3"/><keyframe time="0.1" value="-25.8"/>
        <keyframe time="0.15" value="-21.5"/><keyframe time="0.2" value="-15.9"/><keyframe time="0.25" value="-9.8"/>
        <keyframe time="0.3" value="-4.6"/><keyframe time="0.35" value="-1.1"/><keyframe time="0.4" value="-1.9"/>
        <keyframe time="0.45" value="-2.6"/><keyframe time="0.5" value="-1.7"/><keyframe time="0.55" value="-2.9"/>
        <keyframe time="0.6" value="-1.6"/><keyframe time="0.65" value="-5.4"/><keyframe time="0.7" value="-14"/>
        <keyframe time="0.75" value="-21.6"/><keyframe time="0.8" value="-25.4"/><keyframe time="0.85" value="-30.7"/>
        <keyframe time="0.9" value="-33.1"/><keyframe time="0.95" value="-26.7"/><keyframe time="1" value="-26.7"/>
      </channel>
      <channel target="LeftLowerLeg" property="rotation.x">
        <keyframe time="0" value="8.2"/><keyframe time="0.05" value="22.9"/><keyframe time="0.1" value="21.5"/>
        <keyframe time="0.15" value="22.2"/><keyframe time="0.2" value="20.3"/><keyframe time="0.25" value="17.5"/>
        <keyframe time="0.3" value="16.3"/><keyframe time="0.35" value="18.5"/><keyframe time="0.4" value="29"/>
        <keyframe time="0.45" value="39.1"/><keyframe time="0.5" value="45.2"/><keyframe time="0.55" value="52.6"/>
        <keyframe time="0.6" value="53.5"/><keyframe time="0.65" value="61"/><keyframe time="0.7" value="66.8"/>
        <keyframe time="0.75" value="63.7"/><keyframe time="0.8" value="54.6"/><keyframe time="0.85" value="45.4"/>
        <keyframe time="0.9" value="29.1"/><keyframe time="0.95" value="7"/><keyframe time="1" value="8.2"/>
      </channel>
      <channel target="LeftFoot" property="rotation.x">
        <keyframe time="0" value="0.5"/><keyframe time="0.05" value="-3.9"/><keyframe time="0.1" value="2.9"/>
        <keyframe time="0.15" value="-0.7"/><keyframe time="0.2" value="-4.5"/><keyframe time="0.25" value="-7.6"/>
        <keyframe time="0.3" value="-11.6"/><keyframe time="0.35" value="-16.9"/><keyframe time="0.4" value="-22.1"/>
        <keyframe time="0.45" value="-23.6"/><keyframe time="0.5" value="-21.5"/><keyframe time="0.55" value="-12.2"/>
        <keyframe time="0.6" value="0"/><keyframe time="0.65" value="1.7"/><keyframe time="0.7" value="1.6"/>
        <keyframe time="0.75" value="-5"/><keyframe time="0.8" value="-13.1"/><keyframe time="0.85" value="-12.6"/>
        <keyframe time="0.9" value="-3.5"/><keyframe time="0.95" value="4.7"/><keyframe time="1" value="0.5"/>
      </channel>
      <channel target="RightUpperLeg" property="rotation.x">
        <keyframe time="0" value="-1.7"/><keyframe time="0.05" value="-2.9"/><keyframe time="0.1" value="-1.6"/>
        <keyframe time="0.15" value="-5.4"/><keyframe time="0.2" value="-14"/><keyframe time="0.25" value="-21.6"/>
        <keyframe time="0.3" value="-25.4"/><keyframe time="0.35" value="-30.7"/><keyframe time="0.4" value="-33.1"/>
        <keyframe time="0.45" value="-26.7"/><keyframe time="0.5" value="-26.7"/><keyframe time="0.55" value="-30.3"/>
        <keyframe time="0.6" value="-25.8"/><keyframe time="0.65" value="-21.5"/><keyframe time="0.7" value="-15.9"/>
        <keyframe time="0.75" value="-9.8"/><keyframe time="0.8" value="-4.6"/><keyframe time="0.85" value="-1.1"/>
        <keyframe time="0.9" value="-1.9"/><keyframe time="0.95" value="-2.6"/><keyframe time="1" value="-1.7"/>
      </channel>
      <channel target="RightLowerLeg" property="rotation.x">
        <keyframe time="0" value="45.2"/><keyframe time="0.05" value="52.6"/><keyframe time="0.1" value="53.5"/>
        <keyframe time="0.15" value="61"/><keyframe time="0.2" value="66.8"/><keyframe time="0.25" value="63.7"/>
        <keyframe time="0.3" value="54.6"/><keyframe time="0.35" value="45.4"/><keyframe time="0.4" value="29.1"/>
        <keyframe time="0.45" value="7"/><keyframe time="0.5" value="8.2"/><keyframe time="0.55" value="22.9"/>
        <keyframe time="0.6" value="21.5"/><keyframe time="0.65" value="22.2"/><keyframe time="0.7" value="20.3"/>
        <keyframe time="0.75" value="17.5"/><keyframe time="0.8" value="16.3"/><keyframe time="0.85" value="18.5"/>
        <keyframe time="0.9" value="29"/><keyframe time="0.95" value="39.1"/><keyframe time="1" value="45.2"/>
      </channel>
      <channel target="RightFoot" property="rotation.x">
        <keyframe time="0" value="-21.5"/><keyframe time="0.05" value="-12.2"/><keyframe time="0.1" value="0"/>
        <keyframe time="0.15" value="1.7"/><keyframe time="0.2" value="1.6"/><keyframe time="0.25" value="-5"/>
        <keyframe time="0.3" value="-13.1"/><keyframe time="0.35" value="-12.6"/><keyframe time="0.4" value="-3.5"/>
        <keyframe time="0.45" value="4.7"/><keyframe time="0.5" value="0.5"/><keyframe time="0.55" value="-3.9"/>
        <keyframe time="0.6" value="2.9"/><keyframe time="0.65" value="-0.7"/><keyframe time="0.7" value="-4.5"/>
        <keyframe time="0.75" value="-7.6"/><keyframe time="0.8" value="-11.6"/><keyframe time="0.85" value="-16.9"/>
        <keyframe time="0.9" value="-22.1"/><keyframe time="0.95" value="-23.6"/><keyframe time="1" value="-21.5"/>
      </channel>
      <channel target="Spine" property="rotation.x"><keyframe time="0" value="3"/></channel>
      <channel target="Chest" property="rotation.y">
        <keyframe time="0" value="7" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="-7" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="7" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
      <channel target="Head" property="rotation.y">
        <keyframe time="0" value="-6" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="6" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="-6" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
      <channel target="LeftUpperArm" property="rotation.x">
        <keyframe time="0" value="22" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="-22" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="22" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
      <channel target="LeftUpperArm" property="rotation.z"><keyframe time="0" value="5"/></channel>
      <channel target="LeftLowerArm" property="rotation.x">
        <keyframe time="0" value="-12" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="-36" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="-12" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
      <channel target="RightUpperArm" property="rotation.x">
        <keyframe time="0" value="-22" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="22" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="-22" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
      <channel target="RightUpperArm" property="rotation.z"><keyframe time="0" value="-5"/></channel>
      <channel target="RightLowerArm" property="rotation.x">
        <keyframe time="0" value="-36" interp="cubic"><handle_right dt="0.18"/></keyframe>
        <keyframe time="0.5" value="-12" interp="cubic"><handle_left dt="-0.18"/><handle_right dt="0.18"/></keyframe>
        <keyframe time="1" value="-36" interp="cubic"><handle_left dt="-0.18"/></keyframe>
      </channel>
    </action>

    <!-- Made for 3.6 m/s. In phase with Walk: the left foot lands at 0 and the right one half way. -->
    <action name="Run" duration="0.7" loop="true">
      <channel target="Hips" property="position.y">
        <keyframe time="0" value="0.932"/><keyframe time="0.035" value="0.908"/><keyframe time="0.07" value="0.89"/>
        <keyframe time="0.105" value="0.885"/><keyframe time="0.14" value="0.896"/><keyframe time="0.175" value="0.918"/>
        <keyframe time="0.21" value="0.942"/><keyframe time="0.245" value="0.96"/><keyframe time="0.28" value="0.965"/>
        <keyframe time="0.315" value="0.954"/><keyframe time="0.35" value="0.932"/><keyframe time="0.385" value="0.908"/>
        <keyframe time="0.42" value="0.89"/><keyframe time="0.455" value="0.885"/><keyframe time="0.49" value="0.896"/>
        <keyframe time="0.525" value="0.918"/><keyframe time="0.56" value="0.942"/><keyframe time="0.595" value="0.96"/>
        <keyframe time="0.63" value="0.965"/><keyframe time="0.665" value="0.954"/><keyframe time="0.7" value="0.932"/>
      </channel>
      <channel target="LeftUpperLeg" property="rotation.x">
        <keyframe time="0" value="-27.6"/><keyframe time="0.035" value="-28.9"/><keyframe time="0.07" value="-23.9"/>
        <keyframe time="0.105" value="-13.5"/><keyframe time="0.14" value="-4.6"/><keyframe time="0.175" value="2.3"/>
        <keyframe time="0.21" value="11.9"/><keyframe time="0.245" value="15.9"/><keyframe time="0.28" value="12.9"/>
        <keyframe time="0.315" value="7.4"/><keyframe time="0.35" value="-0.6"/><keyframe time="0.385" value="-9.2"/>
        <keyframe time="0.42" value="-22.1"/><keyframe time="0.455" value="-39.8"/><keyframe time="0.49" value="-53.4"/>
        <keyframe time="0.525" value="-58.4"/><keyframe time="0.56" value="-59"/><keyframe time="0.595" value="-53.9"/>
        <keyframe time="0.63" value="-45.2"/><keyframe time="0.665" value="-35.3"/><keyframe time="0.7" value="-27.6"/>
      </channel>
      <channel target="LeftLowerLeg" property="rotation.x">
        <keyframe time="0" value="24.2"/><keyframe time="0.035" value="42.7"/><keyframe time="0.07" value="51"/>
        <keyframe time="0.105" value="48.7"/><keyframe time="0.14" value="47.2"/><keyframe time="0.175" value="45.8"/>
        <keyframe time="0.21" value="35.6"/><keyframe time="0.245" value="41"/><keyframe time="0.28" value="56.8"/>
        <keyframe time="0.315" value="72"/><keyframe time="0.35" value="89"/><keyframe time="0.385" value="103.2"/>
        <keyframe time="0.42" value="113.6"/><keyframe time="0.455" value="117.6"/><keyframe time="0.49" value="111.7"/>
        <keyframe time="0.525" value="98.9"/><keyframe time="0.56" value="81.5"/><keyframe time="0.595" value="60.3"/>
        <keyframe time="0.63" value="40.4"/><keyframe time="0.665" value="28"/><keyframe time="0.7" value="24.2"/>
      </channel>
      <channel target="LeftFoot" property="rotation.x">
        <keyframe time="0" value="-4.7"/><keyframe time="0.035" value="-14.4"/><keyframe time="0.07" value="-27.1"/>
        <keyframe time="0.105" value="-34.9"/><keyframe time="0.14" value="-31.5"/><keyframe time="0.175" value="-18.1"/>
        <keyframe time="0.21" value="0.5"/><keyframe time="0.245" value="8.3"/><keyframe time="0.28" value="14.1"/>
        <keyframe time="0.315" value="19.4"/><keyframe time="0.35" value="16.6"/><keyframe time="0.385" value="5.9"/>
        <keyframe time="0.42" value="-4.3"/><keyframe time="0.455" value="-7"/><keyframe time="0.49" value="-3.3"/>
        <keyframe time="0.525" value="-3.8"/><keyframe time="0.56" value="-7"/><keyframe time="0.595" value="-7.1"/>
        <keyframe time="0.63" value="-1.1"/><keyframe time="0.665" value="-0.2"/><keyframe time="0.7" value="-4.7"/>
      </channel>
      <channel target="RightUpperLeg" property="rotation.x">
        <keyframe time="0" value="-0.6"/><keyframe time="0.035" value="-9.2"/><keyframe time="0.07" value="-22.1"/>
        <keyframe time="0.105" value="-39.8"/><keyframe time="0.14" value="-53.4"/><keyframe time="0.175" value="-58.4"/>
        <keyframe time="0.21" value="-59"/><keyframe time="0.245" value="-53.9"/><keyframe time="0.28" value="-45.2"/>
        <keyframe time="0.315" value="-35.3"/><keyframe time="0.35" value="-27.6"/><keyframe time="0.385" value="-28.9"/>
        <keyframe time="0.42" value="-23.9"/><keyframe time="0.455" value="-13.5"/><keyframe time="0.49" value="-4.6"/>
        <keyframe time="0.525" value="2.3"/><keyframe time="0.56" value="11.9"/><keyframe time="0.595" value="15.9"/>
        <keyframe time="0.63" value="12.9"/><keyframe time="0.665" value="7.4"/><keyframe time="0.7" value="-0.6"/>
      </channel>
      <channel target="RightLowerLeg" property="rotation.x">
        <keyframe time="0" value="89"/><keyframe time="0.035" value="103.2"/><keyframe time="0.07" value="113.6"/>
        <keyframe time="0.105" value="117.6"/><keyframe time="0.14" value="111.7"/><keyframe time="0.175" value="98.9"/>
        <keyframe time="0.21" value="81.5"/><keyframe time="0.245" value="60.3"/><keyframe time="0.28" value="40.4"/>
        <keyframe time="0.315" value="28"/><keyframe time="0.35" value="24.2"/><keyframe time="0.385" value="42.7"/>
        <keyframe time="0.42" value="51"/><keyframe time="0.455" value="48.7"/><keyframe time="0.49" value="47.2"/>
        <keyframe time="0.525" value="45.8"/><keyframe time="0.56" value="35.6"/><keyframe time="0.595" value="41"/>
        <keyframe time="0.63" value="56.8"/><keyframe time="0.665" value="72"/><keyframe time="0.7" value="89"/>
      </channel>
      <channel target="RightFoot" property="rotation.x">
        <keyframe time="0" value="16.6"/><keyframe time="0.035" value="5.9"/><keyframe time="0.07" value="-4.3"/>
        <keyframe time="0.105" value="-7"/><keyframe time="0.14" value="-3.3"/><keyframe time="0.175" value="-3.8"/>
        <keyframe time="0.21" value="-7"/><keyframe time="0.245" value="-7.1"/><keyframe time="0.28" value="-1.1"/>
        <keyframe time="0.315" value="-0.2"/><keyframe time="0.35" value="-4.7"/><keyframe time="0.385" value="-14.4"/>
        <keyframe time="0.42" value="-27.1"/><keyframe time="0.455" value="-34.9"/><keyframe time="0.49" value="-31.5"/>
        <keyframe time="0.525" value="-18.1"/><keyframe time="0.56" value="0.5"/><keyframe time="0.595" value="8.3"/>
        <keyframe time="0.63" value="14.1"/><keyframe time="0.665" value="19.4"/><keyframe time="0.7" value="16.6"/>
      </channel>
      <channel target="Spine" property="rotation.x"><keyframe time="0" value="11"/></channel>
      <channel target="Chest" property="rotation.y">
        <keyframe time="0" value="13" interp="cubic"/><keyframe time="0.35" value="-13" interp="cubic"/>
        <keyframe time="0.7" value="13" interp="cubic"/>
      </channel>
      <channel target="Neck" property="rotation.x"><keyframe time="0" value="-8"/></channel>
      <channel target="Head" property="rotation.y">
        <keyframe time="0" value="-11" interp="cubic"/><keyframe time="0.35" value="11" interp="cubic"/>
        <keyframe time="0.7" value="-11" interp="cubic"/>
      </channel>
      <channel target="LeftUpperArm" property="rotation.x">
        <keyframe time="-0.05" value="42" interp="cubic"/><keyframe time="0.3" value="-45" interp="cubic"/>
        <keyframe time="0.65" value="42" interp="cubic"/><keyframe time="1" value="-45" interp="cubic"/>
      </channel>
      <channel target="LeftUpperArm" property="rotation.z"><keyframe time="0" value="8"/></channel>
      <channel target="LeftLowerArm" property="rotation.x">
        <keyframe time="-0.05" value="-72" interp="cubic"/><keyframe time="0.3" value="-100" interp="cubic"/>
        <keyframe time="0.65" value="-72" interp="cubic"/><keyframe time="1" value="-100" interp="cubic"/>
      </channel>
      <channel target="RightUpperArm" property="rotation.x">
        <keyframe time="-0.05" value="-45" interp="cubic"/><keyframe time="0.3" value="42" interp="cubic"/>
        <keyframe time="0.65" value="-45" interp="cubic"/><keyframe time="1" value="42" interp="cubic"/>
      </channel>
      <channel target="RightUpperArm" property="rotation.z"><keyframe time="0" value="-8"/></channel>
      <channel target="RightLowerArm" property="rotation.x">
        <keyframe time="-0.05" value="-100" interp="cubic"/><keyframe time="0.3" value="-72" interp="cubic"/>
        <keyframe time="0.65" value="-100" interp="cubic"/><keyframe time="1" value="-72" interp="cubic"/>
      </channel>
    </action>

    <!-- Crouches, leaves the ground at 0.5 s, rises 0.37 m, lands at 1.05 s and recovers. -->
    <action name="Jump" duration="1.6">
      <channel target="Hips" property="position.y">
        <keyframe time="0" value="0.971"/><keyframe time="0.05" value="0.953"/><keyframe time="0.1" value="0.907"/>
        <keyframe time="0.15" value="0.847"/><keyframe time="0.2" value="0.787"/><keyframe time="0.25" value="0.741"/>
        <keyframe time="0.3" value="0.723"/><keyframe time="0.35" value="0.748"/><keyframe time="0.4" value="0.816"/>
        <keyframe time="0.425" value="0.863"/><keyframe time="0.45" value="0.917"/><keyframe time="0.475" value="0.978"/>
        <keyframe time="0.5" value="1.043"/><keyframe time="0.55" value="1.166"/><keyframe time="0.6" value="1.264"/>
        <keyframe time="0.65" value="1.337"/><keyframe time="0.7" value="1.386"/><keyframe time="0.75" value="1.411"/>
        <keyframe time="0.8" value="1.411"/><keyframe time="0.85" value="1.386"/><keyframe time="0.9" value="1.337"/>
        <keyframe time="0.95" value="1.264"/><keyframe time="1" value="1.166"/><keyframe time="1.05" value="1.043"/>
        <keyframe time="1.075" value="0.977"/><keyframe time="1.1" value="0.915"/><keyframe time="1.125" value="0.86"/>
        <keyframe time="1.15" value="0.814"/><keyframe time="1.2" value="0.758"/><keyframe time="1.25" value="0.757"/>
        <keyframe time="1.3" value="0.778"/><keyframe time="1.4" value="0.853"/><keyframe time="1.5" value="0.934"/>
        <keyframe time="1.55" value="0.961"/><keyframe time="1.6" value="0.971"/>
      </channel>
      <channel target="Hips" property="position.z">
        <keyframe time="0" value="0"/><keyframe time="0.05" value="-0.007"/><keyframe time="0.1" value="-0.026"/>
        <keyframe time="0.15" value="-0.05"/><keyframe time="0.2" value="-0.074"/><keyframe time="0.25" value="-0.093"/>
        <keyframe time="0.3" value="-0.1"/><keyframe time="0.35" value="-0.08"/><keyframe time="0.4" value="-0.035"/>
        <keyframe time="0.425" value="-0.011"/><keyframe time="0.45" value="0.01"/><keyframe time="0.475" value="0.024"/>
        <keyframe time="0.5" value="0.03"/><keyframe time="1.05" value="0.03"/><keyframe time="1.075" value="0.024"/>
        <keyframe time="1.1" value="0.007"/><keyframe time="1.125" value="-0.015"/><keyframe time="1.15" value="-0.039"/>
        <keyframe time="1.2" value="-0.076"/><keyframe time="1.25" value="-0.079"/><keyframe time="1.3" value="-0.071"/>
        <keyframe time="1.4" value="-0.043"/><keyframe time="1.5" value="-0.014"/><keyframe time="1.55" value="-0.004"/>
        <keyframe time="1.6" value="0"/>
      </channel>
      <channel target="LeftUpperLeg" property="rotation.x">
        <keyframe time="0" value="-3.9"/><keyframe time="0.05" value="-12.9"/><keyframe time="0.1" value="-24.3"/>
        <keyframe time="0.15" value="-34.9"/><keyframe time="0.2" value="-44"/><keyframe time="0.25" value="-50.5"/>
        <keyframe time="0.3" value="-53.1"/><keyframe time="0.35" value="-48.9"/><keyframe time="0.4" value="-37.8"/>
        <keyframe time="0.425" value="-32.4"/><keyframe time="0.45" value="-29.2"/><keyframe time="0.475" value="-25.6"/>
        <keyframe time="0.5" value="-16.7"/><keyframe time="0.55" value="-13.8"/><keyframe time="0.6" value="-19.5"/>
        <keyframe time="0.65" value="-30"/><keyframe time="0.7" value="-38.1"/><keyframe time="0.75" value="-43.3"/>
        <keyframe time="0.8" value="-45.2"/><keyframe time="0.85" value="-42.1"/><keyframe time="0.9" value="-34"/>
        <keyframe time="0.95" value="-22.8"/><keyframe time="1" value="-13.9"/><keyframe time="1.05" value="-15.2"/>
        <keyframe time="1.075" value="-18.5"/><keyframe time="1.1" value="-20.5"/><keyframe time="1.125" value="-30.6"/>
        <keyframe time="1.15" value="-38.2"/><keyframe time="1.2" value="-47.4"/><keyframe time="1.25" value="-47.8"/>
        <keyframe time="1.3" value="-44.8"/><keyframe time="1.4" value="-33.6"/><keyframe time="1.5" value="-18.2"/>
        <keyframe time="1.55" value="-9.9"/><keyframe time="1.6" value="-3.9"/>
      </channel>
      <channel target="LeftLowerLeg" property="rotation.x">
        <keyframe time="0" value="7.9"/><keyframe time="0.05" value="25.1"/><keyframe time="0.1" value="45.4"/>
        <keyframe time="0.15" value="62.8"/><keyframe time="0.2" value="76.3"/><keyframe time="0.25" value="85.3"/>
        <keyframe time="0.3" value="88.6"/><keyframe time="0.35" value="84.4"/><keyframe time="0.4" value="70.7"/>
        <keyframe time="0.425" value="62.8"/><keyframe time="0.45" value="56.5"/><keyframe time="0.475" value="47.1"/>
        <keyframe time="0.5" value="26.7"/><keyframe time="0.55" value="16.5"/><keyframe time="0.6" value="26.8"/>
        <keyframe time="0.65" value="49.2"/><keyframe time="0.7" value="68.1"/><keyframe time="0.75" value="81.2"/>
        <keyframe time="0.8" value="86.2"/><keyframe time="0.85" value="79.3"/><keyframe time="0.9" value="61.9"/>
        <keyframe time="0.95" value="38.2"/><keyframe time="1" value="20"/><keyframe time="1.05" value="24.5"/>
        <keyframe time="1.075" value="36.9"/><keyframe time="1.1" value="42.5"/><keyframe time="1.125" value="59.6"/>
        <keyframe time="1.15" value="70.9"/><keyframe time="1.2" value="82.3"/><keyframe time="1.25" value="82.6"/>
        <keyframe time="1.3" value="78.4"/><keyframe time="1.4" value="61.2"/><keyframe time="1.5" value="35"/>
        <keyframe time="1.55" value="19.5"/><keyframe time="1.6" value="7.9"/>
      </channel>
      <channel target="LeftFoot" property="rotation.x">
        <keyframe time="0" value="-4"/><keyframe time="0.05" value="-12.2"/><keyframe time="0.1" value="-21.1"/>
        <keyframe time="0.15" value="-27.8"/><keyframe time="0.2" value="-32.3"/><keyframe time="0.25" value="-34.8"/>
        <keyframe time="0.3" value="-35.5"/><keyframe time="0.35" value="-35.5"/><keyframe time="0.4" value="-32.9"/>
        <keyframe time="0.425" value="-26"/><keyframe time="0.45" value="-12.6"/><keyframe time="0.475" value="4.8"/>
        <keyframe time="0.5" value="25"/><keyframe time="0.55" value="42.8"/><keyframe time="0.6" value="40.3"/>
        <keyframe time="0.65" value="24"/><keyframe time="0.7" value="6.6"/><keyframe time="0.75" value="-7.2"/>
        <keyframe time="0.8" value="-13"/><keyframe time="0.85" value="-7.7"/><keyframe time="0.9" value="5.1"/>
        <keyframe time="0.95" value="21"/><keyframe time="1" value="32"/><keyframe time="1.05" value="23.6"/>
        <keyframe time="1.075" value="-2.9"/><keyframe time="1.1" value="-22"/><keyframe time="1.125" value="-29"/>
        <keyframe time="1.15" value="-32.7"/><keyframe time="1.2" value="-34.9"/><keyframe time="1.25" value="-34.8"/>
        <keyframe time="1.3" value="-33.6"/><keyframe time="1.4" value="-27.6"/><keyframe time="1.5" value="-16.7"/>
        <keyframe time="1.55" value="-9.6"/><keyframe time="1.6" value="-4"/>
      </channel>
      <channel target="RightUpperLeg" property="rotation.x">
        <keyframe time="0" value="-3.9"/><keyframe time="0.05" value="-12.9"/><keyframe time="0.1" value="-24.3"/>
        <keyframe time="0.15" value="-34.9"/><keyframe time="0.2" value="-44"/><keyframe time="0.25" value="-50.5"/>
        <keyframe time="0.3" value="-53.1"/><keyframe time="0.35" value="-48.9"/><keyframe time="0.4" value="-37.8"/>
        <keyframe time="0.425" value="-32.4"/><keyframe time="0.45" value="-29.2"/><keyframe time="0.475" value="-25.6"/>
        <keyframe time="0.5" value="-16.7"/><keyframe time="0.55" value="-13.8"/><keyframe time="0.6" value="-19.5"/>
        <keyframe time="0.65" value="-30"/><keyframe time="0.7" value="-38.1"/><keyframe time="0.75" value="-43.3"/>
        <keyframe time="0.8" value="-45.2"/><keyframe time="0.85" value="-42.1"/><keyframe time="0.9" value="-34"/>
        <keyframe time="0.95" value="-22.8"/><keyframe time="1" value="-13.9"/><keyframe time="1.05" value="-15.2"/>
        <keyframe time="1.075" value="-18.5"/><keyframe time="1.1" value="-20.5"/><keyframe time="1.125" value="-30.6"/>
        <keyframe time="1.15" value="-38.2"/><keyframe time="1.2" value="-47.4"/><keyframe time="1.25" value="-47.8"/>
        <keyframe time="1.3" value="-44.8"/><keyframe time="1.4" value="-33.6"/><keyframe time="1.5" value="-18.2"/>
        <keyframe time="1.55" value="-9.9"/><keyframe time="1.6" value="-3.9"/>
      </channel>
      <channel target="RightLowerLeg" property="rotation.x">
        <keyframe time="0" value="7.9"/><keyframe time="0.05" value="25.1"/><keyframe time="0.1" value="45.4"/>
        <keyframe time="0.15" value="62.8"/><keyframe time="0.2" value="76.3"/><keyframe time="0.25" value="85.3"/>
        <keyframe time="0.3" value="88.6"/><keyframe time="0.35" value="84.4"/><keyframe time="0.4" value="70.7"/>
        <keyframe time="0.425" value="62.8"/><keyframe time="0.45" value="56.5"/><keyframe time="0.475" value="47.1"/>
        <keyframe time="0.5" value="26.7"/><keyframe time="0.55" value="16.5"/><keyframe time="0.6" value="26.8"/>
        <keyframe time="0.65" value="49.2"/><keyframe time="0.7" value="68.1"/><keyframe time="0.75" value="81.2"/>
        <keyframe time="0.8" value="86.2"/><keyframe time="0.85" value="79.3"/><keyframe time="0.9" value="61.9"/>
        <keyframe time="0.95" value="38.2"/><keyframe time="1" value="20"/><keyframe time="1.05" value="24.5"/>
        <keyframe time="1.075" value="36.9"/><keyframe time="1.1" value="42.5"/><keyframe time="1.125" value="59.6"/>
        <keyframe time="1.15" value="70.9"/><keyframe time="1.2" value="82.3"/><keyframe time="1.25" value="82.6"/>
        <keyframe time="1.3" value="78.4"/><keyframe time="1.4" value="61.2"/><keyframe time="1.5" value="35"/>
        <keyframe time="1.55" value="19.5"/><keyframe time="1.6" value="7.9"/>
      </channel>
      <channel target="RightFoot" property="rotation.x">
        <keyframe time="0" value="-4"/><keyframe time="0.05" value="-12.2"/><keyframe time="0.1" value="-21.1"/>
        <keyframe time="0.15" value="-27.8"/><keyframe time="0.2" value="-32.3"/><keyframe time="0.25" value="-34.8"/>
        <keyframe time="0.3" value="-35.5"/><keyframe time="0.35" value="-35.5"/><keyframe time="0.4" value="-32.9"/>
        <keyframe time="0.425" value="-26"/><keyframe time="0.45" value="-12.6"/><keyframe time="0.475" value="4.8"/>
        <keyframe time="0.5" value="25"/><keyframe time="0.55" value="42.8"/><keyframe time="0.6" value="40.3"/>
        <keyframe time="0.65" value="24"/><keyframe time="0.7" value="6.6"/><keyframe time="0.75" value="-7.2"/>
        <keyframe time="0.8" value="-13"/><keyframe time="0.85" value="-7.7"/><keyframe time="0.9" value="5.1"/>
        <keyframe time="0.95" value="21"/><keyframe time="1" value="32"/><keyframe time="1.05" value="23.6"/>
        <keyframe time="1.075" value="-2.9"/><keyframe time="1.1" value="-22"/><keyframe time="1.125" value="-29"/>
        <keyframe time="1.15" value="-32.7"/><keyframe time="1.2" value="-34.9"/><keyframe time="1.25" value="-34.8"/>
        <keyframe time="1.3" value="-33.6"/><keyframe time="1.4" value="-27.6"/><keyframe time="1.5" value="-16.7"/>
        <keyframe time="1.55" value="-9.6"/><keyframe time="1.6" value="-4"/>
      </channel>
      <channel target="Spine" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.3" value="28" interp="cubic"/>
        <keyframe time="0.58" value="-4" interp="cubic"/><keyframe time="0.95" value="5" interp="cubic"/>
        <keyframe time="1.25" value="24" interp="cubic"/><keyframe time="1.6" value="0" interp="cubic"/>
      </channel>
      <channel target="Chest" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.3" value="12" interp="cubic"/>
        <keyframe time="0.6" value="-6" interp="cubic"/><keyframe time="1.27" value="10" interp="cubic"/>
        <keyframe time="1.6" value="0" interp="cubic"/>
      </channel>
      <channel target="Head" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.3" value="-24" interp="cubic"/>
        <keyframe time="0.65" value="-8" interp="cubic"/><keyframe time="1" value="10" interp="cubic"/>
        <keyframe time="1.3" value="-14" interp="cubic"/><keyframe time="1.6" value="0" interp="cubic"/>
      </channel>
      <channel target="LeftUpperArm" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.27" value="35" interp="cubic"/>
        <keyframe time="0.65" value="-140" interp="cubic"/><keyframe time="1.22" value="-55" interp="cubic"/>
        <keyframe time="1.6" value="0" interp="cubic"/>
      </channel>
      <channel target="LeftUpperArm" property="rotation.z"><keyframe time="0" value="6"/></channel>
      <channel target="LeftLowerArm" property="rotation.x">
        <keyframe time="0" value="-12" interp="cubic"/><keyframe time="0.27" value="-8" interp="cubic"/>
        <keyframe time="0.55" value="-45" interp="cubic"/><keyframe time="0.85" value="-20" interp="cubic"/>
        <keyframe time="1.25" value="-45" interp="cubic"/><keyframe time="1.6" value="-12" interp="cubic"/>
      </channel>
      <channel target="RightUpperArm" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.27" value="35" interp="cubic"/>
        <keyframe time="0.65" value="-140" interp="cubic"/><keyframe time="1.22" value="-55" interp="cubic"/>
        <keyframe time="1.6" value="0" interp="cubic"/>
      </channel>
      <channel target="RightUpperArm" property="rotation.z"><keyframe time="0" value="-6"/></channel>
      <channel target="RightLowerArm" property="rotation.x">
        <keyframe time="0" value="-12" interp="cubic"/><keyframe time="0.27" value="-8" interp="cubic"/>
        <keyframe time="0.55" value="-45" interp="cubic"/><keyframe time="0.85" value="-20" interp="cubic"/>
        <keyframe time="1.25" value="-45" interp="cubic"/><keyframe time="1.6" value="-12" interp="cubic"/>
      </channel>
    </action>

    <!-- Keys the right arm alone, so it layers over any other action. -->
    <action name="Wave" duration="2.2">
      <channel target="RightUpperArm" property="rotation.y">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.4" value="-75" interp="cubic"/>
        <keyframe time="1.75" value="-75" interp="cubic"/><keyframe time="2.2" value="0" interp="cubic"/>
      </channel>
      <channel target="RightUpperArm" property="rotation.z">
        <keyframe time="0" value="-4" interp="cubic"/><keyframe time="0.45" value="-100" interp="cubic"/>
        <keyframe time="1.7" value="-100" interp="cubic"/><keyframe time="2.2" value="-4" interp="cubic"/>
      </channel>
      <channel target="RightLowerArm" property="rotation.x">
        <keyframe time="0" value="-12" interp="cubic"/><keyframe time="0.4" value="-95" interp="cubic"/>
        <keyframe time="0.66" value="-45" interp="cubic"/><keyframe time="0.92" value="-95" interp="cubic"/>
        <keyframe time="1.18" value="-45" interp="cubic"/><keyframe time="1.44" value="-95" interp="cubic"/>
        <keyframe time="1.7" value="-55" interp="cubic"/><keyframe time="2.2" value="-12" interp="cubic"/>
      </channel>
      <channel target="RightHand" property="rotation.x">
        <keyframe time="0" value="0" interp="cubic"/><keyframe time="0.46" value="-16" interp="cubic"/>
        <keyframe time="0.72" value="16" interp="cubic"/><keyframe time="0.98" value="-16" interp="cubic"/>
        <keyframe time="1.24" value="16" interp="cubic"/><keyframe time="1.5" value="-16" interp="cubic"/>
        <keyframe time="1.76" value="10" interp="cubic"/><keyframe time="2.2" value="0" interp="cubic"/>
      </channel>
    </action>
  </actions>
</mc3>
