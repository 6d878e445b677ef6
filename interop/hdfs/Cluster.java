import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Runs Hadoop's two name nodes and a data node on loopback, and writes to them with Hadoop's client.
 *
 * <p>Usage: Cluster.java DATA_DIR PORT PORT, with core-site.xml on the class path. It prints a line when it is ready,
 * and one for each command that it reads, whose words are separated by tabs.
 */
public class Cluster {
  private static MiniDFSCluster cluster;
  private static DFSClient client;
  private static final List<FSDataOutputStream> open = new ArrayList<>();

  public static void main(String[] args) {
    try {
      start(new File(args[0]), Integer.parseInt(args[1]), Integer.parseInt(args[2]));
      System.out.println("ready");
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line; (line = commands.readLine()) != null; ) {
        System.out.println(run(line.split("\t")));
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    Runtime.getRuntime().halt(0); // Hadoop's threads would keep the process alive.
  }

  private static void start(File dir, int first, int second) throws Exception {
    Configuration settings = new HdfsConfiguration();
    UserGroupInformation.setConfiguration(settings);
    MiniDFSNNTopology.NSConf nameservice = new MiniDFSNNTopology.NSConf(settings.get("dfs.nameservices"))
        .addNN(new MiniDFSNNTopology.NNConf("a").setIpcPort(first))
        .addNN(new MiniDFSNNTopology.NNConf("b").setIpcPort(second));
    cluster = new MiniDFSCluster.Builder(new Configuration(settings), dir).nnTopology(new MiniDFSNNTopology().addNameservice(nameservice)).build();
    cluster.transitionToActive(0);
    cluster.waitActive();
    client = new DFSClient(org.apache.hadoop.fs.FileSystem.getDefaultUri(settings), settings);
  }

  private static Object run(String[] words) throws Exception {
    switch (words[0]) {
      case "upload" -> upload(Path.of(words[1]), words[2]);
      case "append" -> {
        return append(Files.readAllBytes(Path.of(words[1])), words[2]);
      }
      case "close" -> {
        while (!open.isEmpty()) {
          open.remove(0).close();
        }
      }
      case "chmod" -> client.setPermission(words[2], new FsPermission(words[1]));
      case "create-erasure-coded" -> {
        String dir = Path.of(words[1]).getParent().toString();
        client.mkdirs(dir, null, true);
        client.setErasureCodingPolicy(dir, "RS-6-3-1024k");
        client.create(words[1], true, (short) 1, 1 << 20).close();
      }
      case "activate" -> cluster.transitionToActive(Integer.parseInt(words[1]));
      case "standby" -> cluster.transitionToStandby(Integer.parseInt(words[1]));
      case "stop" -> cluster.shutdownNameNode(Integer.parseInt(words[1]));
      case "stop-data" -> cluster.shutdownDataNodes();
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "done";
  }

  /** Appends to a file and leaves it open. Returns the size that the name node then gives. */
  private static long append(byte[] bytes, String to) throws Exception {
    FSDataOutputStream out = client.append(to, 4096, EnumSet.of(CreateFlag.APPEND), null, null);
    open.add(out);
    int last = bytes.length - 8; // Only a block's first sync tells the name node a length.
    out.write(bytes, 0, last);
    out.hsync();
    out.write(bytes, last, 8);
    out.hsync();
    return client.getFileInfo(to).getLen();
  }

  /** Copies a file or a tree. Hadoop writes .crc files only on local disks, so those are left out. */
  private static void upload(Path from, String to) throws Exception {
    List<Callable<Object>> copies = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(from)) {
      tree.filter(file -> !file.toString().endsWith(".crc")).forEach(file -> copies.add(() -> {
        String target = Path.of(to).resolve(from.relativize(file)).toString();
        if (Files.isDirectory(file)) {
          return client.mkdirs(target, null, true);
        }
        // A log that is appended to begins a new block every 512 bytes.
        long blockSize = to.startsWith("/appended") && target.contains(".log.") ? 512 : client.getConf().getDefaultBlockSize();
        try (OutputStream out = client.create(target, true, (short) 1, blockSize)) {
          return Files.copy(file, out);
        }
      }));
    }
    ExecutorService pool = Executors.newFixedThreadPool(8);
    for (Future<Object> copy : pool.invokeAll(copies)) {
      copy.get();
    }
    pool.shutdown();
  }
}
