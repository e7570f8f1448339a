# Headless AWT draws shapes and text, filters and converts the picture, and ImageIO writes and reads it in five formats.
compile "$here/Main.java"

vm -Djava.awt.headless=true -cp ../classes Main /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
