import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hudi.metaserver.thrift.AlreadyExistException;
import org.apache.hudi.metaserver.thrift.HoodieInstantChangeResult;
import org.apache.hudi.metaserver.thrift.MetaserverStorageException;
import org.apache.hudi.metaserver.thrift.NoSuchObjectException;
import org.apache.hudi.metaserver.thrift.THoodieInstant;
import org.apache.hudi.metaserver.thrift.TState;
import org.apache.hudi.metaserver.thrift.Table;
import org.apache.hudi.metaserver.thrift.ThriftHoodieMetaserver;
import org.apache.thrift.TBaseHelper;
import org.apache.thrift.TException;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Stands in for Hudi's metaserver, whose jar is not published. It speaks through the Thrift classes of a Spark bundle,
 * keeps its state in memory, and prints the loopback port that it listens on.
 *
 * <p>It follows the rules of the real server's SQL, and differs where that would keep Hudi from writing a sound table.
 * It remembers a table's type, where the real one calls every table copy-on-write. It lists instants oldest first, as
 * Hudi 0.15 assumes; one version of the real one lists them newest first, and Spark then reads the first commit's rows.
 */
public class Metaserver implements ThriftHoodieMetaserver.Iface {
  /** A table has at most one instant at each time, in its latest state. Each state keeps its first metadata. */
  record Entry(Table table, TreeMap<String, THoodieInstant> instants, Map<THoodieInstant, byte[]> metadata) {
    boolean has(THoodieInstant instant) {
      return instant.equals(instants.get(instant.timestamp));
    }
  }

  private final Map<String, Entry> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER); // As MySQL compares.

  public static void main(String[] args) throws TException {
    var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", 0));
    System.out.println(socket.getServerSocket().getLocalPort());
    new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new ThriftHoodieMetaserver.Processor<>(new Metaserver()))).serve();
  }

  private Entry find(String database, String table) throws NoSuchObjectException {
    Entry entry = tables.get(database + "." + table);
    if (entry == null) {
      throw new NoSuchObjectException(database + "." + table + " does not exist");
    }
    return entry;
  }

  @Override
  public void createDatabase(String database) {}

  @Override
  public synchronized void createTable(Table table) throws TException {
    if (tables.putIfAbsent(table.databaseName + "." + table.tableName, new Entry(table, new TreeMap<>(), new HashMap<>())) != null) {
      throw new AlreadyExistException(table.databaseName + "." + table.tableName + " already exists");
    }
  }

  @Override
  public synchronized Table getTable(String database, String table) throws TException {
    return find(database, table).table;
  }

  /** Lists the completed instants, no more than a positive limit, and then every pending one. */
  @Override
  public synchronized List<THoodieInstant> listInstants(String database, String table, int limit) throws TException {
    var instants = find(database, table).instants.values();
    var listed = new ArrayList<THoodieInstant>();
    instants.stream().filter(i -> i.state == TState.COMPLETED).limit(limit > 0 ? limit : Long.MAX_VALUE).forEach(listed::add);
    instants.stream().filter(i -> i.state != TState.COMPLETED).forEach(listed::add);
    return listed;
  }

  @Override
  public synchronized ByteBuffer getInstantMetadata(String database, String table, THoodieInstant instant) throws TException {
    return ByteBuffer.wrap(find(database, table).metadata.getOrDefault(instant, new byte[0]));
  }

  @Override
  public String createNewInstantTime(String database, String table) throws TException {
    throw new MetaserverStorageException("no writer asks the server for a time");
  }

  @Override
  public synchronized HoodieInstantChangeResult createNewInstantWithTime(String database, String table, THoodieInstant instant, ByteBuffer content)
      throws TException {
    Entry entry = find(database, table);
    if (!entry.has(instant)) {
      entry.metadata.putIfAbsent(instant, TBaseHelper.byteBufferToByteArray(content));
      if (entry.instants.putIfAbsent(instant.timestamp, instant) != null) {
        throw new MetaserverStorageException("there is already an instant at " + instant.timestamp);
      }
    }
    return new HoodieInstantChangeResult(true).setInstant(instant);
  }

  @Override
  public synchronized HoodieInstantChangeResult transitionInstantState(String database, String table, THoodieInstant from, THoodieInstant to,
      ByteBuffer metadata) throws TException {
    Entry entry = find(database, table);
    if (entry.has(to)) {
      return new HoodieInstantChangeResult(true);
    }
    entry.metadata.putIfAbsent(to, TBaseHelper.byteBufferToByteArray(metadata));
    return new HoodieInstantChangeResult(entry.instants.replace(from.timestamp, from, to));
  }

  @Override
  public synchronized HoodieInstantChangeResult deleteInstant(String database, String table, THoodieInstant instant) throws TException {
    Entry entry = find(database, table);
    if (entry.instants.remove(instant.timestamp, instant) && instant.state == TState.COMPLETED) {
      entry.metadata.keySet().removeIf(other -> other.timestamp.equals(instant.timestamp));
    }
    return new HoodieInstantChangeResult(true);
  }
}
