<!-- Five poses of the chest, for the blend "Aim" in player.json. -->
<actions>
  <action name="Ahead" duration="1" loop="true">
    <channel target="Chest" property="rotation.x"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.y"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.z"><keyframe time="0" value="0"/></channel>
  </action>
  <action name="Up" duration="1" loop="true">
    <channel target="Chest" property="rotation.x"><keyframe time="0" value="-30"/></channel>
    <channel target="Chest" property="rotation.y"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.z"><keyframe time="0" value="0"/></channel>
  </action>
  <action name="Down" duration="1" loop="true">
    <channel target="Chest" property="rotation.x"><keyframe time="0" value="30"/></channel>
    <channel target="Chest" property="rotation.y"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.z"><keyframe time="0" value="0"/></channel>
  </action>
  <action name="Left" duration="1" loop="true">
    <channel target="Chest" property="rotation.x"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.y"><keyframe time="0" value="45"/></channel>
    <channel target="Chest" property="rotation.z"><keyframe time="0" value="0"/></channel>
  </action>
  <action name="Right" duration="1" loop="true">
    <channel target="Chest" property="rotation.x"><keyframe time="0" value="0"/></channel>
    <channel target="Chest" property="rotation.y"><keyframe time="0" value="-45"/></channel>
    <channel target="Chest" property="rotation.z"><keyframe time="0" value="0"/></channel>
  </action>
</actions>
