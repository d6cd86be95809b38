/// Runs `body`, cancelling it once `limit` has passed. A nil limit never passes.
///
/// - Returns: Nil when `body` was cancelled for time.
package func withTimeout<Value: Sendable>(
  _ limit: Duration?, _ body: @escaping @Sendable () async throws -> Value
) async throws -> Value? {
  guard let limit else { return try await body() }
  return try await withThrowingTaskGroup(of: Value?.self) { group in
    group.addTask { try await body() }
    group.addTask {
      // The runtime traps on a deadline that it cannot represent.
      try await Task.sleep(for: min(limit, .seconds(Int32.max)))
      return nil
    }
    let first = await group.nextResult()
    group.cancelAll()
    // A body that finished all the same keeps its value: it may own something.
    guard case .success(.some(let value)) = first else {
      if case .success(.some(let value)) = await group.nextResult() { return value }
      return try first?.get()
    }
    return value
  }
}

/// Runs clean-up to its end even in a cancelled task. `body` must bound its own waits.
package func withoutCancellation<Value: Sendable>(
  _ body: @escaping @Sendable () async -> Value
) async -> Value {
  await Task { await body() }.value
}

extension Duration {
  package var seconds: Double { self / .seconds(1) }
}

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

extension Result where Failure == any Error {
  /// Like `init(catching:)`, for work that suspends.
  package init(isolation: isolated (any Actor)? = #isolation, awaiting body: () async throws -> Success) async
  {
    do {
      self = .success(try await body())
    } catch {
      self = .failure(error)
    }
  }
}

/// Runs `body`, and cancels it if `signal` returns first. What `body` then returns or throws still stands.
package func cancelling<Value: Sendable>(
  _ body: @escaping @Sendable () async throws -> Value,
  when signal: @escaping @Sendable () async throws -> Void
) async throws -> Value {
  try await withThrowingTaskGroup(of: Value?.self) { group in
    group.addTask { try await body() }
    group.addTask {
      try? await signal()
      return nil
    }
    defer { group.cancelAll() }
    if case let value?? = try await group.next() { return value }
    group.cancelAll()
    guard case let value?? = try await group.next() else { throw CancellationError() }
    return value
  }
}
