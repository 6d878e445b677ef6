package flight

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestHandlesMakeRoomAndExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &handles[int]{kind: "things", limit: 3, maxUsed: 1, maxBytes: 1 << 20, lifetime: time.Hour, minIdle: time.Minute, byUser: map[string]*userHandles[int]{}}
		var ids []string
		add := func(user string) {
			id, err := h.add(user, len(ids), 1)
			require.NoError(t, err)
			ids = append(ids, id)
		}
		anns := func() (values []int) {
			for _, id := range ids {
				if value, ok := h.get("ann", id); ok {
					values = append(values, value)
				}
			}
			return values
		}
		for range 3 {
			add("ann")
		}
		_, err := h.add("ann", -1, 1)
		require.ErrorIs(t, err, fault.ErrLimit)
		add("bob")

		h.markUsed("ann", ids[1], 0)
		add("ann")
		assert.Equal(t, []int{0, 2, 4}, anns(), "a used handle goes first")

		time.Sleep(30 * time.Minute)
		h.renew("ann", ids[0])
		add("ann")
		assert.Equal(t, []int{0, 4, 5}, anns(), "then the one that has been unused longest")

		require.ErrorIs(t, h.replace("ann", ids[0], -1, h.maxBytes), fault.ErrLimit)
		require.NoError(t, h.replace("ann", ids[0], 100, h.maxBytes/2))
		time.Sleep(59 * time.Minute)
		assert.Equal(t, []int{100, 5}, anns())

		h.markUsed("ann", ids[0], 0)
		h.markUsed("ann", ids[5], 0)
		assert.Equal(t, []int{5}, anns())
		time.Sleep(2 * time.Minute)
		synctest.Wait()
		assert.Empty(t, h.byUser)
	})
}

func TestUsedHandlesKeepBoundedMemory(t *testing.T) {
	h := &handles[int]{limit: 100, maxUsed: 100, maxBytes: 1 << 20, lifetime: time.Hour, byUser: map[string]*userHandles[int]{}}
	defer h.clear()
	use := func(bytes int64) (kept int) {
		id, err := h.add("ann", 0, 1)
		require.NoError(t, err)
		h.markUsed("ann", id, bytes)
		require.Contains(t, h.byUser["ann"].byID, id)
		return len(h.byUser["ann"].byID)
	}
	for _, kept := range []int{1, 2, 3, 3} {
		assert.Equal(t, kept, use(maxUsedBytes/3))
	}
	assert.Equal(t, 1, use(2*maxUsedBytes))
}
