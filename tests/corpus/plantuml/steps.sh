# PlantUML lays out a sequence diagram and draws it as text and, with the system's fonts, as a picture.
cp "$here/order.puml" .
for format in utxt png; do vm -Djava.awt.headless=true -jar /usr/share/plantuml/plantuml.jar -charset UTF-8 -t$format order.puml; done
sed 's/ *$//' order.utxt
head -c 4 order.png | tail -c 3 && echo
