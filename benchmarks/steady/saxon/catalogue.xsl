<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="book" match="book" use="@id"/>
  <xsl:template match="/catalogue">
    <html><body>
      <xsl:for-each-group select="book" group-by="author">
        <xsl:sort select="current-grouping-key()"/>
        <h2><xsl:value-of select="upper-case(current-grouping-key()), count(current-group())"/></h2>
        <p><xsl:value-of select="format-number(avg(current-group()/price), '#,##0.00')"/></p>
        <ul><xsl:apply-templates select="current-group()">
          <xsl:sort select="number(@year)" order="descending"/>
        </xsl:apply-templates></ul>
      </xsl:for-each-group>
    </body></html>
  </xsl:template>
  <xsl:template match="book[price > 80]" priority="2">
    <li class="dear"><xsl:value-of select="concat(title, ' (', @year, ')')"/></li>
  </xsl:template>
  <xsl:template match="book">
    <li id="{@id}"><xsl:apply-templates select="title, summary"/>
      <a href="#{@see}"><xsl:value-of select="key('book', @see)/title"/></a></li>
  </xsl:template>
  <xsl:template match="title"><b><xsl:value-of select="replace(., '([aeiou]) ', '$1-')"/></b></xsl:template>
  <xsl:template match="summary">
    <i title="{count(distinct-values(tokenize(., '\s+')))}"><xsl:apply-templates/></i>
  </xsl:template>
  <xsl:template match="em"><xsl:copy><xsl:value-of select="translate(., 'aeo', 'AEO')"/></xsl:copy></xsl:template>
</xsl:stylesheet>
