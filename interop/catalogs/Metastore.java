import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import javax.security.sasl.Sasl;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.common.auth.HiveAuthUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportFactory;

/**
 * Hive's own metastore, put together as its main class does. That one listens on every interface, and in one way only.
 *
 * <p>Arguments: a keytab, its principal, a key store, and five ports: TLS, Kerberos with each of its three protections, and plain.
 */
public class Metastore {
  static final String HOST = "127.0.0.1";

  public static void main(String[] args) throws Exception {
    var conf = new HiveConf(HiveMetaStore.HMSHandler.class);
    var processor = new ThriftHiveMetastore.Processor<>(HiveMetaStore.newRetryingHMSHandler(new HiveMetaStore.HMSHandler("metastore", conf, false), conf));
    serve(HiveAuthUtils.getServerSSLSocket(HOST, Integer.parseInt(args[3]), args[2], "password", List.of()), new TTransportFactory(), processor);

    var security = new Configuration();
    security.set("hadoop.security.authentication", "kerberos");
    UserGroupInformation.setConfiguration(security);
    var sasl = ShimLoader.getHadoopThriftAuthBridge().createServer(args[0], args[1]);
    int next = 4;
    for (String protection : List.of("auth", "auth-int", "auth-conf")) {
      serve(socket(args[next++]), sasl.createTransportFactory(Map.of(Sasl.QOP, protection, Sasl.SERVER_AUTH, "true")), sasl.wrapProcessor(processor));
    }
    serve(socket(args[next]), new TTransportFactory(), processor);
  }

  static TServerSocket socket(String port) throws Exception {
    return new TServerSocket(new InetSocketAddress(HOST, Integer.parseInt(port)));
  }

  static void serve(TServerSocket socket, TTransportFactory transports, TProcessor processor) {
    new Thread(new TThreadPoolServer(new TThreadPoolServer.Args(socket).transportFactory(transports).processor(processor))::serve).start();
  }
}
