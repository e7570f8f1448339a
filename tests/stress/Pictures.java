import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorConvertOp;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import javax.imageio.ImageIO;

/** Takes a picture through the JDK's JPEG and colour libraries, and prints a pixel. */
public class Pictures {
    public static void main(String[] args) throws Exception {
        BufferedImage picture = new BufferedImage(16, 16, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < 256; i++) picture.setRGB(i % 16, i / 16, 0x3366cc + i);
        ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
        ImageIO.write(picture, "jpeg", jpeg);
        picture = ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray()));
        picture = new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_CIEXYZ), null).filter(picture, null);
        System.out.printf("%08x%n", picture.getRGB(5, 5));
    }
}
