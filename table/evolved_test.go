package table_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAColumnAddedWithADefaultHasEvolved(t *testing.T) {
	const original, added = `{"name": "original", "type": "int", "default": 1}`, `{"name": "added", "type": "int", "default": 1}`
	s := script(t, "6")
	for name, fields := range map[string]string{
		"10.commit": original,
		"20.commit": original + `, ` + added + `, {"name": "plain", "type": ["null", "int"], "default": null}`,
	} {
		content, err := json.Marshal(map[string]any{
			"operationType": "UPSERT", "extraMetadata": map[string]string{"schema": `{"type": "record", "name": "r", "fields": [` + fields + `]}`},
		})
		require.NoError(t, err)
		s.write(s.dir+"/"+name, string(content))
	}
	for _, column := range s.latest().Schema().Fields() {
		evolved, err := s.latest().Evolved(t.Context(), column)
		require.NoError(t, err)
		require.Equal(t, column.Name == "added", evolved, column.Name)
	}
}
