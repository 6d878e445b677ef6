package glue

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/stretchr/testify/require"

	"hudiflight/catalog"
	"hudiflight/internal/fault"
)

const account = "123456789012"

type object = map[string]any

// A fake is Glue with seven databases of seven tables, three to a page. It is its own HTTP client, so that pauses take no time.
type fake struct {
	// failure, if it is set, returns the code of the error to answer with, or "".
	failure     func() string
	loops       bool
	requests    atomic.Int64
	credentials atomic.Value
}

func (f *fake) Do(r *http.Request) (*http.Response, error) {
	f.requests.Add(1)
	f.credentials.Store(r.Header.Get("Authorization"))
	w := httptest.NewRecorder()
	reply := f.answer(r)
	if reply["__type"] != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	err := json.NewEncoder(w).Encode(reply)
	return w.Result(), err
}

func (f *fake) answer(r *http.Request) object {
	var asked struct{ CatalogID, Name, NextToken string }
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.CatalogID != account {
		return object{"__type": "AccessDeniedException", "message": "not this catalog"}
	} else if f.failure != nil && f.failure() != "" {
		return object{"__type": f.failure(), "message": "not now"}
	}
	first, _ := strconv.Atoi(asked.NextToken)
	var page []object
	for i := first; i < min(first+3, 7); i++ {
		page = append(page, table(fmt.Sprint("n", i)))
	}
	reply := object{"DatabaseList": page, "TableList": page, "Table": table(asked.Name)}
	if asked.Name == "typo" {
		return object{"__type": "EntityNotFoundException"}
	} else if f.loops || first+3 < 7 {
		reply["NextToken"] = strconv.Itoa((first + 3) % 9)
	}
	return reply
}

func table(name string) object {
	return object{"Name": name, "Description": "about " + name, "StorageDescriptor": object{
		"Location": "s3://lake/" + name, "InputFormat": "org.apache.hudi.hadoop.HoodieParquetInputFormat",
		"Columns": []object{{"Name": "id", "Type": "int", "Comment": "the key"}},
	}}
}

// isolate keeps the SDK from this machine's settings, and returns the file of its keys.
func isolate(t *testing.T) string {
	keys := filepath.Join(t.TempDir(), "credentials")
	for _, name := range []string{"AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", keys+".none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", keys)
	writeKeys(t, keys, "FIRST")
	return keys
}

func writeKeys(t *testing.T, file, id string) {
	require.NoError(t, os.WriteFile(file, []byte("[default]\naws_access_key_id="+id+"\naws_secret_access_key=secret\n"), 0o600))
}

func (f *fake) open(t *testing.T, location string) *Catalog {
	c, err := New(t.Context(), location, Options{Region: "eu-west-1", Endpoint: "http://127.0.0.1:1"})
	require.NoError(t, err)
	c.api.Store(glue.New(c.api.Load().Options(), func(o *glue.Options) { o.HTTPClient = f }))
	return c
}

func TestEveryPageIsRead(t *testing.T) {
	isolate(t)
	c := (&fake{}).open(t, "GLUE://"+account+"/")
	databases, err := c.Databases(t.Context())
	require.NoError(t, err)
	require.Equal(t, strings.Fields("n0 n1 n2 n3 n4 n5 n6"), databases)
	entries, err := c.Tables(t.Context(), "n0")
	require.NoError(t, err)
	require.Len(t, entries, 7)

	entry, err := c.Table(t.Context(), "n0", "n6")
	require.NoError(t, err)
	require.Equal(t, &catalog.Entry{
		Name: catalog.ParseName("n0.n6"), Location: "s3://lake/n6", Comments: &catalog.Comments{Table: "about n6", Columns: map[string]string{"id": "the key"}},
	}, entry)
	require.Equal(t, *entry, entries[6])
	entry, err = c.Table(t.Context(), "n0", "typo")
	require.NoError(t, err)
	require.Nil(t, entry)

	_, err = (&fake{loops: true}).open(t, "glue://"+account).Tables(t.Context(), "n0")
	require.ErrorContains(t, err, "repeats a page")
}

func TestThrottlingIsOutlastedAndOtherFailuresAreNot(t *testing.T) {
	isolate(t)
	synctest.Test(t, func(t *testing.T) {
		until := time.Now().Add(30 * time.Second)
		throttled := &fake{failure: func() string { return map[bool]string{true: "ThrottlingException"}[time.Now().Before(until)] }}
		entries, err := throttled.open(t, "glue://"+account).Tables(t.Context(), "n0")
		require.NoError(t, err)
		require.Len(t, entries, 7)

		until = time.Now().Add(time.Hour)
		_, err = throttled.open(t, "glue://"+account).Tables(t.Context(), "n0")
		require.EqualError(t, err, "ThrottlingException: not now")

		failing := &fake{failure: func() string { return "RequestTimeoutException" }}
		_, err = failing.open(t, "glue://"+account).Databases(t.Context())
		require.EqualError(t, err, "RequestTimeoutException: not now")
		require.EqualValues(t, 1+failureRetries, failing.requests.Load())
	})
}

func TestRotatedKeysAreUsed(t *testing.T) {
	keys, server := isolate(t), &fake{}
	synctest.Test(t, func(t *testing.T) {
		c := server.open(t, "glue://"+account)
		for _, id := range []string{"FIRST", "SECOND"} {
			writeKeys(t, keys, id)
			time.Sleep(rereadKeysAfter + time.Second)
			_, err := c.Databases(t.Context())
			require.NoError(t, err)
			require.Contains(t, server.credentials.Load(), "Credential="+id+"/")
		}
	})
}

func TestErrorsNameTheirCause(t *testing.T) {
	isolate(t)
	_, err := (&fake{}).open(t, "glue://").Databases(t.Context())
	require.ErrorIs(t, err, catalog.ErrDenied)
	require.ErrorContains(t, err, "not this catalog")

	for wanted, given := range map[string]struct {
		location string
		options  Options
	}{
		"glue.region":       {"glue://", Options{}},
		"glue.endpoint":     {"glue://", Options{DefaultRegion: "eu-west-1", Endpoint: "localhost:5000"}},
		"glue://CATALOG_ID": {"glue://sales", Options{Region: "eu-west-1"}},
		"absent":            {"glue://", Options{Region: "eu-west-1", Profile: "absent"}},
	} {
		_, err := New(t.Context(), given.location, given.options)
		require.ErrorIs(t, err, fault.ErrInvalid)
		require.ErrorContains(t, err, wanted)
	}
}
