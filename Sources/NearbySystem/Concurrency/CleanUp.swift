/// Runs `body`, then `cleanUp` however it ended: a `defer` that can wait.
package func running<Value>(
  isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Value,
  thenAlways cleanUp: () async -> Void
) async throws -> Value {
  let outcome: Result<Value, any Error>
  do { outcome = .success(try await body()) } catch { outcome = .failure(error) }
  await cleanUp()
  return try outcome.get()
}
