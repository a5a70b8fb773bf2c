import java.awt.AlphaComposite;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.GraphicsEnvironment;
import java.awt.RenderingHints;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.awt.font.TextLayout;
import java.awt.geom.AffineTransform;
import java.awt.geom.CubicCurve2D;
import java.awt.image.AffineTransformOp;
import java.awt.image.BufferedImage;
import java.awt.image.ColorConvertOp;
import java.awt.image.ConvolveOp;
import java.awt.image.Kernel;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.swing.ImageIcon;

/** Headless java.desktop: drawing, fonts, filters, colour profiles and image files. */
public class Pictures {
    static final int WIDTH = 240, HEIGHT = 120;

    static Graphics2D smooth(BufferedImage image) {
        Graphics2D g = image.createGraphics();
        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        return g;
    }

    static BufferedImage shapes() {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        Graphics2D g = smooth(image);
        g.setPaint(new GradientPaint(0, 0, Color.CYAN, WIDTH, HEIGHT, Color.BLUE));
        g.fillRect(0, 0, WIDTH, HEIGHT);
        g.setColor(Color.YELLOW);
        g.setStroke(new BasicStroke(5, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND, 1, new float[] {9, 9}, 0));
        g.draw(new CubicCurve2D.Double(10, 100, 60, -40, 160, 180, 230, 20));
        g.setComposite(AlphaComposite.SrcOver.derive(0.5f));
        g.fillOval(70, 20, 100, 80);
        g.dispose();
        return image;
    }

    static BufferedImage text() throws Exception {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_ARGB);
        Graphics2D g = smooth(image);
        g.setColor(Color.BLACK);
        g.setFont(new Font(Font.SERIF, Font.BOLD, 20));
        g.drawString("Île Ronde, 12 €", 10, 30);
        Font loaded = Font.createFont(Font.TRUETYPE_FONT, new File("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"));
        TextLayout shaped = new TextLayout("office جزيرة", loaded.deriveFont(24f), g.getFontRenderContext());
        g.rotate(0.1);
        shaped.draw(g, 20, 70);
        System.out.println("text " + g.getFontMetrics().stringWidth("lagoon") + " " + shaped.getBounds());
        System.out.println("families " + Arrays.toString(
                GraphicsEnvironment.getLocalGraphicsEnvironment().getAvailableFontFamilyNames()));
        return image;
    }

    static int digest(BufferedImage image) {
        return Arrays.hashCode(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
    }

    static void save(BufferedImage image, String name) throws IOException {
        File file = new File("out", name);
        boolean isWritten = ImageIO.write(image, name.substring(name.indexOf('.') + 1), file);
        System.out.println(name + " " + isWritten + " " + digest(image) + " " + digest(ImageIO.read(file)));
    }

    static void filters(BufferedImage image) throws IOException {
        save(new AffineTransformOp(AffineTransform.getScaleInstance(0.3, 0.3), AffineTransformOp.TYPE_BICUBIC)
                .filter(image, null), "thumbnail.png");
        save(new ConvolveOp(new Kernel(3, 1, new float[] {-1, 3, -1})).filter(image, null), "sharp.png");
        save(new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null).filter(image, null), "grey.jpeg");
        System.out.println("profiles " + ICC_Profile.getInstance(ColorSpace.CS_sRGB).getData().length + " "
                + Arrays.toString(ColorSpace.getInstance(ColorSpace.CS_PYCC).toRGB(new float[] {0.5f, 0.5f, 0.5f})));
    }

    static void damagedInput() throws IOException {
        byte[] jpeg = Files.readAllBytes(Path.of("out/shapes.jpeg"));
        Arrays.fill(jpeg, 22, 200, (byte) 0xff);
        try {
            System.out.println(ImageIO.read(new ByteArrayInputStream(jpeg)));
        } catch (IOException e) {
            System.out.println(e);
        }
        try {
            System.out.println(ICC_Profile.getInstance(new byte[200]));
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Files.createDirectories(Path.of("out"));
        BufferedImage shapes = shapes();
        for (String format : new String[] {"png", "jpeg", "gif", "bmp", "tiff"}) {
            save(shapes, "shapes." + format);
        }
        save(text(), "text.png");
        filters(shapes);
        damagedInput();
        // The toolkit has decoders and threads of its own.
        for (String name : new String[] {"out/shapes.gif", "out/shapes.jpeg"}) {
            System.out.println("icon " + new ImageIcon(name).getIconWidth());
        }
        System.out.println("at once " + IntStream.range(0, 16).parallel().map(i -> digest(shapes())).distinct().count());
    }
}
