<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output indent="yes"/>
  <xsl:template match="/islands">
    <seas>
      <xsl:for-each-group select="island" group-by="@sea">
        <xsl:sort select="current-grouping-key()"/>
        <sea name="{current-grouping-key()}" area="{format-number(sum(current-group()/@area), '0.0')}">
          <xsl:value-of select="current-group()/upper-case(.)" separator=", "/>
        </sea>
      </xsl:for-each-group>
    </seas>
  </xsl:template>
</xsl:stylesheet>
