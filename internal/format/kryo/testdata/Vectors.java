// Prints test vectors, one "name hex" a line, as a release of Hudi serializes them.
// generate.sh runs it.

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.util.SerializationUtils;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

public class Vectors {
  public static void main(String[] args) throws Exception {
    HoodieKey shared = new HoodieKey("shared", "p");
    print("keys", new HoodieKey[] {
      new HoodieKey("k", ""), shared, shared, new HoodieKey("\u00e9\u20ac\ud83d\ude00\0", "p"),
      new HoodieKey("x".repeat(200), null)});
    print("empty", new DeleteRecord[0]);
    DeleteRecord record = DeleteRecord.create(shared);
    print("references", new DeleteRecord[] {record, record, DeleteRecord.create(shared, "shared")});

    orderings("primitives", null, true, -7, Integer.MIN_VALUE, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE,
        1.5f, -2.25, (short) -300, (byte) -3, "text");
    orderings("utf8", new Utf8("plain".getBytes()), new Utf8(), used(new Utf8("caf\u00e9")));
    orderings("decimals", new BigDecimal("-12.345"), BigDecimal.ZERO, BigDecimal.TEN, new BigDecimal("1E+3"),
        new BigDecimal("123456789012345678901234567890.12"));
    orderings("times", LocalDate.of(2024, 2, 29), LocalDate.of(1969, 12, 31), java.sql.Date.valueOf("2024-02-29"),
        new Timestamp(1700000000123L), new Timestamp(-1), Instant.ofEpochSecond(-2, 123456000));
    orderings("spark", UTF8String.fromString("caf\u00e9"), UTF8String.fromBytes("a slice of it".getBytes(), 2, 5),
        Decimal.createUnsafe(-12345, 10, 3), Decimal.apply(new BigDecimal("123456789012345678901234567890.12"), 38, 2),
        Decimal.apply(new BigDecimal("0.50"), 38, 2));
    orderings("bytes", ByteBuffer.wrap(new byte[] {1, 2, 3}), ByteBuffer.wrap(new byte[] {1, 2, 3, 4}, 1, 3).slice().position(1));
    orderings("unknown", BigInteger.TEN);
  }

  // used fills the hash and the string that a Utf8 caches.
  static Utf8 used(Utf8 value) {
    value.hashCode();
    value.toString();
    return value;
  }

  // orderings deletes each value twice, so that the second is a reference where Kryo makes one.
  static void orderings(String name, Comparable<?>... values) throws Exception {
    DeleteRecord[] records = new DeleteRecord[2 * values.length];
    for (int i = 0; i < records.length; i++) {
      records[i] = DeleteRecord.create("key" + i, "part", values[i % values.length]);
    }
    print(name, records);
  }

  static void print(String name, Object value) throws Exception {
    System.out.println(name + " " + HexFormat.of().formatHex(SerializationUtils.serialize(value)));
  }
}
