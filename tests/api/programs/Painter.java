import java.awt.Font;
import java.awt.color.ColorSpace;
import java.awt.font.FontRenderContext;
import java.awt.image.BufferedImage;
import java.awt.image.ConvolveOp;
import java.awt.image.Kernel;
import java.io.OutputStream;
import javax.imageio.ImageIO;

/** Uses the part of java.desktop that its argument names. */
public class Painter {
    public static void main(String[] args) throws Exception {
        var image = new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB);
        switch (args[0]) {
            case "fill" -> image.createGraphics().fillRect(0, 0, 4, 4);
            case "text" -> new Font(Font.DIALOG, 0, 10).getStringBounds("abc", new FontRenderContext(null, false, false));
            case "profile" -> ColorSpace.getInstance(ColorSpace.CS_GRAY).toRGB(new float[1]);
            case "filter" -> new ConvolveOp(new Kernel(1, 1, new float[] {1})).filter(image, null);
            default -> ImageIO.write(image, args[0], OutputStream.nullOutputStream());
        }
        System.out.println("done");
    }
}
