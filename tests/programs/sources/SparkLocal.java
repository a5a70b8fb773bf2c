import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple2;

/** Spark in local mode: a shuffle of an RDD, SQL in generated code, and compressed Parquet files. */
public class SparkLocal {
    static void shuffle(JavaSparkContext context) {
        List<Integer> numbers = IntStream.range(0, 200_000).boxed().toList();
        System.out.println(new TreeMap<>(context.parallelize(numbers, 4)
                .mapToPair(n -> new Tuple2<>("digit " + n * 7 % 10, (long) n))
                .reduceByKey(Long::sum).collectAsMap()));
    }

    static void query(SparkSession spark) {
        spark.udf().register("reef", (UDF1<Long, String>) n -> "reef " + n % 7, DataTypes.StringType);
        spark.range(300_000).selectExpr("id", "reef(id) as reef", "cast(id % 1000 / 8 as decimal(9, 3)) as depth",
                "date_add(date'2020-01-01', cast(id % 900 as int)) as day").createOrReplaceTempView("dives");
        Dataset<Row> result = spark.sql("""
                select reef, year(day) as year, count(*) as dives, sum(depth) as total,
                       rank() over (partition by year(day) order by sum(depth) desc, reef) as place
                from dives join (select id * 3 as id from range(50000)) using (id)
                group by reef, year(day) order by year, place""");
        result.collectAsList().forEach(System.out::println);
        if (!result.queryExecution().executedPlan().toString().contains("*(")) {
            throw new AssertionError("no stage has run as generated code");
        }
    }

    static void store(SparkSession spark, String codec) {
        spark.table("dives").write().option("compression", codec).parquet(codec);
        Dataset<Row> stored = spark.read().parquet(codec);
        System.out.println(stored.inputFiles()[0].endsWith(codec + ".parquet") + " " + stored.where("depth > 60")
                .selectExpr("count(*)", "count(distinct reef)", "bit_xor(xxhash64(id, reef, depth, day))").first());
    }

    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder().master("local[2]").appName("dives")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.codegen.fallback", false)
                .getOrCreate();
        shuffle(JavaSparkContext.fromSparkContext(spark.sparkContext()));
        query(spark);
        store(spark, "snappy");
        store(spark, "zstd");
        spark.stop();
    }
}
