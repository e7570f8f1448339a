import java.awt.*;
import java.awt.color.ColorSpace;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import javax.imageio.ImageIO;

public class Main {
    static void show(String label, BufferedImage image) {
        int width = image.getWidth(), height = image.getHeight();
        System.out.printf("%s %dx%d %08x%n", label, width, height, Arrays.hashCode(image.getRGB(0, 0, width, height, null, 0, width)));
    }

    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(400, 300, BufferedImage.TYPE_INT_RGB);
        Graphics2D pen = image.createGraphics();
        pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        pen.setPaint(new GradientPaint(0, 0, Color.ORANGE, 400, 300, Color.BLUE));
        pen.fillRect(0, 0, 400, 300);
        pen.setStroke(new BasicStroke(3, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND, 1, new float[] {9, 5}, 0));
        for (int i = 0; i < 40; i++) {
            pen.setColor(new Color(6 * i, 255 - 6 * i, 90, 120));
            pen.draw(new CubicCurve2D.Double(0, 7 * i, 100, 300, 300, 0, 400, 300 - 7 * i));
        }
        pen.setFont(Font.createFont(Font.TRUETYPE_FONT, new File(args[0])).deriveFont(28f));
        pen.setColor(Color.BLACK);
        pen.drawString("Größe, размер, مقاس", 20, 150);
        show("drawn", image);

        float[] blur = new float[9];
        Arrays.fill(blur, 1f / 9);
        show("blurred", new ConvolveOp(new Kernel(3, 3, blur)).filter(image, null));
        show("scaled", new AffineTransformOp(AffineTransform.getScaleInstance(0.7, 1.3), AffineTransformOp.TYPE_BICUBIC).filter(image, null));
        show("grey", new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, null));
        for (String format : new String[] {"png", "jpeg", "gif", "bmp", "tiff"}) {
            File file = new File("picture." + format);
            ImageIO.write(image, format, file);
            show(format, ImageIO.read(file));
        }
    }
}
