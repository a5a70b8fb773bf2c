import java.io.File;

/** Writes colours and other control sequences. One is finished only once a file exists. */
public class Painter {
    public static void main(String[] args) throws InterruptedException {
        System.out.print("\033[1;31mERROR\033[0m plain \033[38;5;33mblue\033[39m \033[38;2;0;200;0mgreen\033[m\r\n");
        System.out.print("\033]0;title\007\033[2J\033[?25l\033(B\007\033[8;30;40mnot hidden\033[0m\n");
        System.out.print("\033]8;;javascript:alert(1)\033\\<b>link</b>\033]8;;\033\\\n");
        System.out.print("before \033[3");
        System.out.flush();
        while (!new File(args[0]).exists()) {
            Thread.sleep(10);
        }
        System.out.println("3msplit\033[0m after");
    }
}
