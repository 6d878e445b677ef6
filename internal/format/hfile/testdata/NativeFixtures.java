// Writes PREFIX_*.hfile with Hudi's own writer, once for each release:
//
//   java -cp "hudi-spark3.5-bundle_2.12-1.1.1.jar:$SPARK_HOME/jars/*" NativeFixtures.java hudi11
//   java -cp "hudi-io-1.2.0-shaded.jar:$SPARK_HOME/jars/*" NativeFixtures.java hudi12

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.io.compress.CompressionCodec;
import org.apache.hudi.io.hfile.HFileContext;
import org.apache.hudi.io.hfile.HFileWriter;
import org.apache.hudi.io.hfile.HFileWriterImpl;

public class NativeFixtures {
  public static void main(String[] args) throws Exception {
    write(args[0] + "_long_keys", CompressionCodec.GZIP, IntStream.range(120, 150).mapToObj("k"::repeat).toList());
    if (args[0].equals("hudi12")) {
      write("hudi12_empty", CompressionCodec.GZIP, List.of());
      write("hudi12_unsorted", CompressionCodec.NONE, List.of("b", "c", "a"));
      List<String> letters = List.of("a", "\u00e9", "\ue000", "\uff01", "\ud83d\ude00", "\ud83d\ude01");
      Stream<String> pairs = letters.stream().flatMap(x -> letters.stream().map(y -> x + y));
      write("hudi12_utf16", CompressionCodec.NONE, pairs.sorted().toList());
    }
  }

  static void write(String name, CompressionCodec codec, List<String> keys) throws Exception {
    HFileContext context = HFileContext.builder().blockSize(150).compressionCodec(codec).fileCreationTime(0).build();
    try (HFileWriter writer = new HFileWriterImpl(context, new FileOutputStream(name + ".hfile"))) {
      writer.appendFileInfo("schema", "the schema".getBytes(UTF_8));
      writer.appendMetaInfo("bloomFilter", new byte[8]);
      for (int i = 0; i < keys.size(); i++) {
        writer.append(keys.get(i), ("value" + i).getBytes(UTF_8));
      }
    }
  }
}
