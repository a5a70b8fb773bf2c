<aspectj>
  <aspects><aspect name="Woven$Tracing"/></aspects>
  <weaver><include within="Woven*"/><include within="Woven.*"/><include within="com.google.gson.Gson"/></weaver>
</aspectj>
