<actions>
  <action name="Hop" duration="1">
    <channel target="Ball" property="position.y">
      <keyframe time="0" value="0" interp="cubic"/>
      <keyframe time="0.5" value="1.25"/>
      <keyframe time="1" value="0"/>
    </channel>
  </action>
</actions>
