// Uses the JDBC driver as BI tools do. test_programs.py runs it, with these arguments:
//
//   ADDRESS SECURED-ADDRESS CERTIFICATE PASSWORD TOKEN

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

public class JdbcChecks {
  public static void main(String[] args) throws Exception {
    String open = "jdbc:arrow-flight-sql://" + args[0] + "?useEncryption=false";
    try (Connection connection = DriverManager.getConnection(open)) {
      callEveryMetadataMethod(connection.getMetaData());
      browse(connection.getMetaData());
      readEveryType(connection);
      bindParameters(connection);
      runStatements(connection);
      cancel(connection);
    }
    try (Connection connection = DriverManager.getConnection(open + "&flightd-schema=sales")) {
      expect(List.of("2"), column(connection.createStatement().executeQuery("SELECT count(*) AS n FROM orders"), "n"));
    }
    for (String cookies : List.of("true", "false")) {
      try (Connection connection = DriverManager.getConnection(open + "&retainCookies=" + cookies)) {
        changeSession(connection);
      }
    }
    // Given a catalog, this driver closes its session twice, the second time on a closed channel.
    Connection withCatalog = DriverManager.getConnection(open + "&catalog=hudi");
    expect(List.of("hudi"), column(withCatalog.getMetaData().getCatalogs(), "TABLE_CAT"));
    expectFailure("Channel shutdown", () -> { withCatalog.close(); return null; });

    String secured = "jdbc:arrow-flight-sql://" + args[1] + "?useSystemTrustStore=false&tlsRootCerts=" + args[2];
    expect(List.of("broken", "trips", "types", "orders"), tables(DriverManager.getConnection(secured, "ann", args[3])));
    expect(List.of("orders"), tables(DriverManager.getConnection(secured + "&token=" + args[4])));
    expect(List.of("orders"), tables(DriverManager.getConnection(secured, "anyone", args[4])));
    expectFailure("UNAUTHENTICATED", () -> DriverManager.getConnection(secured, "ann", "wrong"));
    System.out.println("all checks passed");
  }

  static void callEveryMetadataMethod(DatabaseMetaData metadata) throws Exception {
    for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
      Object[] arguments = Arrays.stream(method.getParameterTypes()).map(type -> argument(method, type)).toArray();
      try {
        if (method.invoke(metadata, arguments) instanceof ResultSet rows) {
          try (rows) {
            while (rows.next()) {
              for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                rows.getObject(i);
              }
            }
          }
        }
      } catch (InvocationTargetException e) {
        // The driver has not implemented a few, and says so without asking the server.
        if (!"todo: implement this method".equals(e.getCause().getMessage())) {
          throw new AssertionError(method.getName(), e.getCause());
        }
      }
    }
  }

  static Object argument(Method method, Class<?> type) {
    if (type == int.class) {
      return method.getName().contains("Isolation") ? Connection.TRANSACTION_READ_COMMITTED : ResultSet.TYPE_FORWARD_ONLY;
    } else if (type == String.class && method.getName().matches(".*(Keys|CrossReference)")) {
      return "trips"; // These need a table's name.
    }
    return type == boolean.class ? false : null;
  }

  static void browse(DatabaseMetaData metadata) throws SQLException {
    expect("flightd", metadata.getDatabaseProductName());
    expect(true, metadata.isReadOnly() && metadata.supportsANSI92EntryLevelSQL() && metadata.supportsConvert(Types.VARCHAR, Types.DATE));
    expect(Connection.TRANSACTION_READ_COMMITTED, metadata.getDefaultTransactionIsolation());
    expect(List.of("hudi"), column(metadata.getCatalogs(), "TABLE_CAT"));
    expect(List.of("main", "sales"), column(metadata.getSchemas(), "TABLE_SCHEM"));
    expect(List.of("broken", "trips", "types"), column(metadata.getTables("hudi", "main", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME"));
    expect(List.of("a", "b"), column(metadata.getPrimaryKeys("hudi", "sales", "orders"), "COLUMN_NAME"));
    try (ResultSet small = metadata.getColumns(null, null, "%", "small")) {
      small.next();
      expect(
          List.of("types", "DECIMAL(7,2)", Types.DECIMAL, 7, 2),
          List.of(small.getString("TABLE_NAME"), small.getString("TYPE_NAME"), small.getInt("DATA_TYPE"), small.getInt("COLUMN_SIZE"), small.getInt("DECIMAL_DIGITS")));
    }
  }

  static void readEveryType(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT * FROM types WHERE id IN (5, 8) ORDER BY id")) {
      row.next();
      expect(true, row.getObject("flag"));
      expect(2147483641, row.getObject("i32"));
      expect(-9223372036854775801L, row.getObject("i64"));
      expect(2.0f, row.getObject("f32"));
      expect(0.8571428571428571, row.getObject("f64"));
      expect(new BigDecimal("740740734074074073407404.0740740734"), row.getObject("large"));
      expect("naïve 東京 🚕 6", row.getObject("text"));
      expect("00ff16", HexFormat.of().formatHex(row.getBytes("bytes")));
      expect("1969-12-31", row.getDate("day").toString());
      expect("1970-01-01T00:00:04.999999Z", row.getTimestamp("moment").toInstant().toString());
      expect("1970-01-01T00:00:04.999999Z", row.getObject("moment", java.time.OffsetDateTime.class).toString());
      expect("2024-03-16 02:30:00.000001", row.getTimestamp("wall").toString());
      expect("[6, 0, 7]", Arrays.toString((Object[]) row.getArray("list").getArray()));
      expect("{\"k\":6,\"none\":null}", row.getString("dict"));
      expect(6, ((Map<?, ?>) row.getObject("nested")).get("a"));
      expect(1, ((Object[]) row.getArray("deep").getArray()).length);
      ResultSetMetaData columns = row.getMetaData();
      int small = row.findColumn("small");
      expect(List.of("small", 7, 2), List.of(columns.getColumnLabel(small), columns.getPrecision(small), columns.getScale(small)));

      row.next();
      for (int i = row.findColumn("flag"); i <= row.findColumn("deep"); i++) {
        // This driver's getObject(int) fails on every timestamp that has a zone.
        expect(null, columns.getColumnType(i) == Types.TIMESTAMP_WITH_TIMEZONE ? row.getTimestamp(i) : row.getObject(i));
      }
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(
            "SELECT 1::TINYINT, 2::SMALLINT, 3::UBIGINT, 4::HUGEINT, TIME '05:06:07', NULL, 'x'::ENUM('x'), '00000000-0000-0000-0000-000000000008'::UUID")) {
      row.next();
      var values = new ArrayList<String>();
      for (int i = 1; i <= 8; i++) {
        values.add(row.getString(i));
      }
      expect(Arrays.asList("1", "2", "3", "4", "05:06:07", null, "x", "00000000-0000-0000-0000-000000000008"), values);
    }
  }

  static void bindParameters(Connection connection) throws SQLException {
    Object[][] checks = {
      {"id = ?", 5, "[5]"},
      {"id = ?", (1L << 32) + 5, "[]"},
      {"id = ?", null, "[]"},
      {"i64 = ?", -9223372036854775801L, "[5]"},
      {"flag = ?", true, "[2, 5, 7]"},
      {"f32 = ?", 2.0f, "[5]"},
      {"f64 = ?", 1.0, "[6]"},
      {"small = ?", new BigDecimal("-7.50"), "[5]"},
      {"text = ?", "naïve 東京 🚕 6", "[5]"},
      {"bytes = ?", new byte[] {0, -1, 0x16}, "[5]"},
      {"day = ?", java.sql.Date.valueOf("1969-12-31"), "[5]"},
      {"moment < ?", Timestamp.valueOf("1970-01-01 00:00:06"), "[5, 6]"},
      {"wall < ?", Timestamp.valueOf("2024-03-17 00:00:00"), "[5]"},
      {"id > 0 ORDER BY id LIMIT ? --", 2, "[1, 2]"},
    };
    for (Object[] check : checks) {
      try (PreparedStatement query = connection.prepareStatement("SELECT id FROM types WHERE " + check[0] + " ORDER BY id")) {
        query.setObject(1, check[1]);
        expect(check[0] + check[2].toString(), check[0] + column(query.executeQuery(), "id").toString());
      }
    }
  }

  static void runStatements(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      // Metabase and Spark discover tables so.
      expect(true, statement.execute("SELECT * FROM trips WHERE 1=0"));
      expect(true, column(statement.executeQuery("SHOW TABLES"), "name").contains("trips"));
      expect(true, column(statement.executeQuery("DESCRIBE \"sales\".\"orders\""), "column_name").contains("v"));
      expect(List.of("DOUBLE"), column(statement.executeQuery("SELECT data_type FROM information_schema.columns WHERE column_name = 'fare'"), "data_type"));
      expect(3000, column(statement.executeQuery("SELECT repeat('x', 20000) AS text FROM range(3000)"), "text").size());
      expectFailure("not allowed", () -> statement.executeUpdate("DELETE FROM trips"));
      expectFailure("4242", () -> statement.executeQuery("SELECT * FROM broken"));
    }
    connection.commit();
    connection.rollback();
  }

  static void changeSession(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      expect(false, statement.execute("USE sales"));
      expect(0, statement.executeUpdate("SET TIME ZONE 'Asia/Tokyo'"));
      ResultSet epoch = statement.executeQuery("SELECT to_timestamp(0), from_unixtime(0) FROM orders");
      epoch.next();
      expect(0L, epoch.getObject(1, java.time.OffsetDateTime.class).toEpochSecond());
      expect(0L, epoch.getTimestamp(1).getTime());
      expect("1970-01-01 09:00:00", epoch.getString(2));
      try (PreparedStatement prepared = connection.prepareStatement("SET dialect = spark")) {
        expect(0, prepared.executeUpdate());
      }
      expect(List.of("orders"), column(statement.executeQuery("SHOW TABLES"), "tableName"));
      // In Spark's dialect SET has a row, and still works however it is run.
      expect(List.of("+01:00"), column(statement.executeQuery("SET spark.sql.session.timeZone=+01:00"), "value"));
      statement.executeUpdate("SET TIME ZONE 'CET'");
      expect(List.of("sales", "spark", "CET"), column(statement.executeQuery("SET"), "value"));
      try (PreparedStatement prepared = connection.prepareStatement("SET dialect = duckdb")) {
        prepared.executeUpdate();
      }
      try (PreparedStatement prepared = connection.prepareStatement("USE default")) {
        prepared.execute();
      }
      expect(List.of("main", "duckdb", "CET"), column(statement.executeQuery("SET"), "value"));
    }
  }

  static void cancel(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery("SELECT * FROM range(1000000000000)");
      rows.next();
      statement.cancel();
      expectFailure("(?i)cancel", () -> column(rows, "range"));
    }
  }

  static List<String> tables(Connection connection) throws SQLException {
    try (connection) {
      return column(connection.getMetaData().getTables(null, null, null, null), "TABLE_NAME");
    }
  }

  static List<String> column(ResultSet rows, String name) throws SQLException {
    try (rows) {
      var values = new ArrayList<String>();
      while (rows.next()) {
        values.add(rows.getString(name));
      }
      return values;
    }
  }

  static void expect(Object want, Object got) {
    if (!Objects.equals(want, got)) {
      throw new AssertionError("expected " + want + " but got " + got);
    }
  }

  static void expectFailure(String pattern, Callable<?> call) {
    try {
      call.call();
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause.toString().matches("(?s).*" + pattern + ".*")) {
          return;
        }
      }
      throw new AssertionError("expected a failure that says " + pattern, e);
    }
    throw new AssertionError("expected a failure that says " + pattern);
  }
}
