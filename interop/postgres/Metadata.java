import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.StringJoiner;

/** Prints what PostgreSQL's JDBC driver tells of a table: a line for each row, after the name of its call. */
public class Metadata {
    public static void main(String[] arguments) throws SQLException {
        String schema = arguments[1], table = arguments[2];
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            DatabaseMetaData about = connection.getMetaData();
            String catalog = connection.getCatalog();
            System.out.println("connection|" + catalog + "|" + connection.getSchema() + "|" + about.getMaxColumnNameLength());
            System.out.println("keywords|" + about.getSQLKeywords());
            print("catalogs", about.getCatalogs(), "TABLE_CAT");
            print("schemas", about.getSchemas(), "TABLE_SCHEM");
            print("tables", about.getTables(catalog, null, "%", new String[] {"TABLE", "VIEW"}), "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE", "REMARKS");
            print("columns", about.getColumns(catalog, schema, table, "%"), "COLUMN_NAME", "TYPE_NAME", "DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS");
            print("types", about.getTypeInfo(), "TYPE_NAME", "DATA_TYPE");
            print("privileges", about.getTablePrivileges(catalog, schema, table), "TABLE_NAME");
            print("privileges", about.getColumnPrivileges(catalog, schema, table, "%"), "TABLE_NAME");
            print("none", about.getPrimaryKeys(catalog, schema, table));
            print("none", about.getImportedKeys(catalog, schema, table));
            print("none", about.getExportedKeys(catalog, schema, table));
            print("none", about.getIndexInfo(catalog, schema, table, false, true));
            print("none", about.getBestRowIdentifier(catalog, schema, table, DatabaseMetaData.bestRowSession, true));
            print("none", about.getFunctions(catalog, schema, "%"));
            print("none", about.getFunctionColumns(catalog, schema, "%", "%"));
            print("none", about.getProcedures(catalog, schema, "%"));
            print("none", about.getProcedureColumns(catalog, schema, "%", "%"));
            print("none", about.getUDTs(catalog, schema, "%", null));

            ResultSetMetaData result = connection.prepareStatement("SELECT * FROM " + schema + "." + table).getMetaData();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                System.out.println("result|" + result.getColumnLabel(i) + "|" + result.getColumnTypeName(i) + "|" + result.getColumnType(i)
                        + "|" + result.getPrecision(i) + "|" + result.getScale(i) + "|" + result.isAutoIncrement(i));
            }
        }
    }

    static void print(String call, ResultSet rows, String... columns) throws SQLException {
        while (rows.next()) {
            StringJoiner line = new StringJoiner("|").add(call);
            for (String column : columns) {
                line.add(rows.getString(column));
            }
            System.out.println(line);
        }
    }
}
