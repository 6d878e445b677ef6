import java.io.IOException;
import java.io.PrintWriter;
import java.time.LocalDate;
import java.util.List;
import java.util.TimeZone;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;

/**
 * Measures how Spark rebases, and writes zones.txt and testdata/rebased.txt. Run it in the package's directory:
 *
 * <pre>java -cp "$SPARK_HOME/jars/*" testdata/Measure.java</pre>
 */
public class Measure {
  static final long DAY = 86_400, REFORM = day(1582, 10, 15) * DAY, MODERN = day(1900, 1, 1) * DAY;

  static int day(int year, int month, int day) {
    return (int) LocalDate.of(year, month, day).toEpochDay();
  }

  /** How many seconds Spark adds to a stored time. */
  static long shift(String zone, long second) {
    return RebaseDateTime.rebaseJulianToGregorianMicros(zone, second * 1_000_000) / 1_000_000 - second;
  }

  /** The first second after `from` whose shift differs, or MODERN. */
  static long nextChange(String zone, long from) {
    long shift = shift(zone, from), low = from, high = from;
    while (high < MODERN && shift(zone, high) == shift) {
      low = high;
      high = Math.min(high + DAY, MODERN);
    }
    while (high - low > 1) {
      long middle = low + (high - low) / 2;
      if (shift(zone, middle) == shift) low = middle; else high = middle;
    }
    return high;
  }

  static void writeZones(PrintWriter out) {
    out.println("# Measured from Spark 3.5 by testdata/Measure.java. Each line has a zone and its standard offset, and then");
    out.println("# pairs: a shift, and the stored time until which it applies. All are in seconds.");
    for (String zone : new TreeSet<>(List.of(TimeZone.getAvailableIDs()))) {
      long from = nextChange(zone, REFORM - 2 * DAY);
      out.print(zone + " " + (REFORM - from));
      while (from < MODERN) {
        long shift = shift(zone, from);
        from = nextChange(zone, from);
        if (shift != 0 || from < MODERN) out.print(" " + shift + " " + from);
      }
      out.println();
    }
  }

  static void writeExamples(PrintWriter out) {
    out.println("# A zone, a stored time and what Spark 3.5 reads, in microseconds; or \"date\" and the same in days.");
    int[] days = {day(-4000, 6, 1), day(-100, 2, 26), day(-100, 2, 27), day(0, 12, 29), day(0, 12, 30), day(100, 2, 27), day(100, 2, 28),
        day(400, 3, 1), day(1000, 3, 5), day(1000, 3, 6), day(1582, 10, 14), day(1582, 10, 15), day(1883, 11, 18), day(1899, 12, 31),
        day(1900, 1, 1), day(2024, 2, 29)};
    for (int day : days) {
      out.println("date " + day + " " + RebaseDateTime.rebaseJulianToGregorianDays(day));
    }
    for (String zone : List.of("UTC", "America/Los_Angeles", "Asia/Kolkata", "Europe/Paris", "PST", "GMT+8", "GMT-03:30", "+08:00")) {
      for (int day : days) {
        for (long hour : new long[] {1, 22}) {
          long micros = (day * DAY + hour * 3600) * 1_000_000 + 123_456;
          out.println(zone + " " + micros + " " + RebaseDateTime.rebaseJulianToGregorianMicros(zone, micros));
        }
      }
    }
  }

  public static void main(String[] args) throws IOException {
    try (PrintWriter zones = new PrintWriter("zones.txt"); PrintWriter examples = new PrintWriter("testdata/rebased.txt")) {
      writeZones(zones);
      writeExamples(examples);
    }
  }
}
