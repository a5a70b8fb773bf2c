// options: -Djava.awt.headless=true
import static support.Show.*;

import java.awt.Color;
import java.awt.Frame;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import javax.imageio.ImageIO;

/** The classes of java.desktop that load its native library but do their work in Java. */
public class Headless {
    public static void main(String[] args) throws Exception {
        print("values", Color.RED.darker(), new Rectangle(1, 2, 3, 4).union(new Rectangle(new Point(9, 9))));
        BufferedImage image = new BufferedImage(4, 4, BufferedImage.TYPE_INT_ARGB);
        image.setRGB(1, 1, -5);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(image, "png", png);
        print("png", ImageIO.read(new ByteArrayInputStream(png.toByteArray())).getRGB(1, 1));
        thrownBy("window", () -> new Frame());
    }
}
