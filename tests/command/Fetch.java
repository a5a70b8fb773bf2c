import driver.Installation;

/** Prints the folder of a package of conda-forge's, which it installs if need be. */
public class Fetch {
    public static void main(String[] args) throws Exception {
        System.out.println(Installation.fromConda(args[0]));
    }
}
