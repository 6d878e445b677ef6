package hive_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"hudiflight/catalog"
	"hudiflight/catalog/hive"
	"hudiflight/internal/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func hudiTables(count int) map[string]*hms.Table {
	tables := map[string]*hms.Table{}
	for i := range count {
		name := fmt.Sprint("t", i)
		tables[name] = &hms.Table{
			DbName: "sales", TableName: name, Parameters: map[string]string{"comment": "about " + name},
			PartitionKeys: []*hms.FieldSchema{{Name: "city", Type: "string", Comment: "where"}},
			Sd: &hms.StorageDescriptor{
				Location: "s3a://lake/" + name, InputFormat: "org.apache.hudi.hadoop.HoodieParquetInputFormat",
				SerdeInfo: &hms.SerDeInfo{Parameters: map[string]string{"hoodie.query.as.ro.table": "true"}},
			},
		}
	}
	return tables
}

func open(t *testing.T, hosts string, options hive.Options) *hive.Metastore {
	metastore, err := hive.New("thrift://"+hosts, options)
	require.NoError(t, err)
	t.Cleanup(func() { metastore.Close() })
	return metastore
}

func TestOldAndNewMetastoresAreRead(t *testing.T) {
	for _, old := range []bool{true, false} {
		server := &fake{tables: hudiTables(350), old: old}
		metastore := open(t, server.serve(t, listen(t)), hive.Options{})

		databases, err := metastore.Databases(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{"default", "sales"}, databases)
		entries, err := metastore.Tables(t.Context(), "sales")
		require.NoError(t, err)
		require.Len(t, entries, 350)

		entry, err := metastore.Table(t.Context(), "sales", "t7")
		require.NoError(t, err)
		require.Equal(t, &catalog.Entry{
			Name: catalog.ParseName("sales.t7"), Location: "s3a://lake/t7", ReadOptimized: true,
			Comments: &catalog.Comments{Table: "about t7", Columns: map[string]string{"city": "where"}},
		}, entry)
		entry, err = metastore.Table(t.Context(), "sales", "typo")
		require.NoError(t, err)
		require.Nil(t, entry)
		require.Equal(t, 1, server.hangUp(), "one connection serves calls that do not overlap")
	}
}

func TestAStaleConnectionIsReplacedAndAHostThatFailsIsPassedOver(t *testing.T) {
	first, second := &fake{tables: hudiTables(1)}, &fake{tables: hudiTables(2)}
	metastore := open(t, first.serve(t, listen(t))+","+second.serve(t, listen(t)), hive.Options{})
	for _, step := range []struct {
		upset  func()
		tables int
	}{{func() {}, 1}, {func() { first.hangUp() }, 1}, {first.stop, 2}} {
		step.upset()
		entries, err := metastore.Tables(t.Context(), "sales")
		require.NoError(t, err)
		require.Len(t, entries, step.tables)
	}
	second.stop()
	_, err := metastore.Databases(t.Context())
	require.ErrorContains(t, err, first.listener.Addr().String()+": connect: connection refused")
	require.ErrorContains(t, err, second.listener.Addr().String()+": connect: connection refused")
}

func TestASilentHostIsGivenUp(t *testing.T) {
	_, err := open(t, listen(t).Addr().String(), hive.Options{Timeout: 50 * time.Millisecond}).Databases(t.Context())
	require.Regexp(t, "no answer within 50ms|i/o timeout", err)
}

func TestTLS(t *testing.T) {
	certified := httptest.NewTLSServer(nil) // For its certificate.
	certified.Close()
	address := (&fake{}).serve(t, tls.NewListener(listen(t), &tls.Config{Certificates: certified.TLS.Certificates}))
	authorities := x509.NewCertPool()
	authorities.AddCert(certified.Certificate())

	_, err := open(t, address, hive.Options{TLS: &tls.Config{RootCAs: authorities}}).Databases(t.Context())
	require.NoError(t, err)
	_, err = open(t, address, hive.Options{TLS: &tls.Config{RootCAs: x509.NewCertPool()}}).Databases(t.Context())
	require.ErrorContains(t, err, "hive.ca")
	_, err = open(t, address, hive.Options{}).Databases(t.Context())
	require.ErrorContains(t, err, "hive.tls")
}

func TestAFailedSignInIsReportedOnce(t *testing.T) {
	hosts := listen(t).Addr().String() + "," + listen(t).Addr().String()
	_, err := open(t, hosts, hive.Options{
		Principal: "hive/_HOST", Kerberos: func() (*client.Client, error) { return nil, errors.New("a bad keytab") },
	}).Databases(t.Context())
	require.EqualError(t, err, "a bad keytab")
}

func TestARefusalIsToldFromAFailure(t *testing.T) {
	ask := func(failure, name string) error {
		_, err := open(t, (&fake{failure: failure}).serve(t, listen(t)), hive.Options{}).Table(t.Context(), "sales", name)
		return err
	}
	require.ErrorIs(t, ask("java.security.AccessControlException: Permission denied: user=flightd", "t"), catalog.ErrDenied)
	require.EqualError(t, ask("no JDBC connection\n\tat org.datanucleus", "t"), "the metastore failed: no JDBC connection")
	require.NoError(t, ask("invalid byte sequence", "t\x00"))
}

func TestURLs(t *testing.T) {
	for url, location := range map[string]string{
		"thrift://a":                         "thrift://a:9083",
		"THRIFT://A:1/":                      "thrift://a:1",
		"thrift://a:1,b":                     "thrift://a:1,b:9083",
		"thrift://a:1, thrift://[::1]:2/,\r": "thrift://a:1,[::1]:2",
	} {
		metastore, err := hive.New(url, hive.Options{})
		require.NoError(t, err, url)
		require.Equal(t, location, metastore.Location())
	}
	for _, url := range []string{"thrift://", "thrift://a:port", "thrift://a/sales", "thrift://ann:secret@a", "thrift://a,,b"} {
		_, err := hive.New(url, hive.Options{})
		require.ErrorIs(t, err, fault.ErrInvalid, url)
		require.NotContains(t, err.Error(), "secret")
	}
}
