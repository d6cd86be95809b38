/// A value that arrives once and that any number of tasks can wait for. The first result stands.
package final class Promise<Value: Sendable>: Sendable {
  private let outcome: Monitor<Result<Value, any Error>?> = Monitor(nil)

  package init() {}

  package var result: Result<Value, any Error>? { outcome.read { $0 } }

  /// Waits for the result, or throws `CancellationError` when the waiting task is cancelled.
  package var value: Value {
    get async throws { try await outcome.wait(for: { $0 }).get() }
  }

  /// Returns whether this was the first result.
  @discardableResult
  package func complete(with result: Result<Value, any Error>) -> Bool {
    outcome.update { outcome in
      guard outcome == nil else { return false }
      outcome = result
      return true
    }
  }

  @discardableResult
  package func succeed(_ value: Value) -> Bool { complete(with: .success(value)) }

  @discardableResult
  package func fail(_ error: any Error) -> Bool { complete(with: .failure(error)) }
}
