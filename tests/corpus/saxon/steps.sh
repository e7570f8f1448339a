# Saxon generates a catalogue with XQuery and reports on it with XSLT 3.
cp=/usr/share/java/Saxon-HE.jar

vm -cp "$cp" net.sf.saxon.Query -q:"$here/catalogue.xq" -o:catalogue.xml
sha256sum catalogue.xml
vm -cp "$cp" net.sf.saxon.Transform -s:catalogue.xml -xsl:"$here/report.xsl"
