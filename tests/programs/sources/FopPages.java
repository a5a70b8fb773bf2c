import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Date;
import javax.imageio.ImageIO;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.fop.apps.FOUserAgent;
import org.apache.fop.apps.Fop;
import org.apache.fop.apps.FopFactory;

/** Apache FOP sets a page with a photograph and a drawing, as PDF and as PNG. */
public class FopPages {
    static byte[] render(String document, String type) throws Exception {
        FopFactory factory = FopFactory.newInstance(Path.of("").toAbsolutePath().toUri());
        FOUserAgent agent = factory.newFOUserAgent();
        agent.setCreationDate(new Date(0));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Fop fop = factory.newFop(type, agent, out);
        TransformerFactory.newInstance().newTransformer()
                .transform(new StreamSource(new File(document)), new SAXResult(fop.getDefaultHandler()));
        System.out.println(type + ": " + fop.getResults().getPageCount() + " page");
        return out.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        ImageIO.write(Pictures.shapes(), "jpeg", new File("photo.jpg"));
        Path out = Files.createDirectories(Path.of("out"));
        Files.write(out.resolve("page.png"), render(args[0], "image/png"));
        String pdf = new String(render(args[0], "application/pdf"), StandardCharsets.ISO_8859_1);
        // The file's id and the time of its metadata differ from run to run.
        Files.writeString(out.resolve("page.pdf"), pdf.replaceAll("/ID \\[.*]|<xmp:MetadataDate>.*", ""),
                StandardCharsets.ISO_8859_1);
    }
}
