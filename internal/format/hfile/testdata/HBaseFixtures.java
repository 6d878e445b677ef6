// Writes hbase_*.hfile with the HBase writer that Hudi used up to 1.0:
//
//   java -cp "hudi-spark3.5-bundle_2.12-0.15.0.jar:$SPARK_HOME/jars/*" HBaseFixtures.java

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hudi.org.apache.hadoop.hbase.KeyValue;
import org.apache.hudi.org.apache.hadoop.hbase.Tag;
import org.apache.hudi.org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hudi.org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hudi.org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hudi.org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hudi.org.apache.hadoop.hbase.util.ChecksumType;

public class HBaseFixtures {
  public static void main(String[] args) throws Exception {
    write("deep", 300, context().withCompression(Algorithm.GZ));
    write("tags", 40, context().withIncludesTags(true).withChecksumType(ChecksumType.CRC32).withBytesPerCheckSum(64));
    write("bare", 40, context().withIncludesMvcc(false).withChecksumType(ChecksumType.NULL));
    write("empty", 0, context());
    write("encoded", 1, context().withDataBlockEncoding(DataBlockEncoding.PREFIX));
  }

  static HFileContextBuilder context() {
    return new HFileContextBuilder().withBlockSize(200);
  }

  static void write(String name, int cells, HFileContextBuilder context) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("hfile.index.block.max.size", 128);
    conf.setInt("hfile.index.block.min.entries", 2);
    FileSystem fs = FileSystem.getLocal(conf).getRawFileSystem();
    try (HFile.Writer writer = HFile.getWriterFactoryNoCache(conf)
        .withPath(fs, new Path("hbase_" + name + ".hfile")).withFileContext(context.build()).create()) {
      writer.appendFileInfo("schema".getBytes(UTF_8), "the schema".getBytes(UTF_8));
      for (int i = 0; i < cells; i++) {
        // Cells 10 to 29 share a row. Distinct timestamps let HBase split them across blocks.
        byte[] row = String.format("key%04d-suffix", i >= 10 && i < 30 ? 30 : 3 * i).getBytes(UTF_8);
        Tag[] tags = {new ArrayBackedTag((byte) 1, "tag" + i)};
        KeyValue cell = new KeyValue(row, null, null, 1000 - i, ("value" + i).getBytes(UTF_8), tags);
        cell.setSequenceId(100L * i);
        writer.append(cell);
      }
    }
  }
}
