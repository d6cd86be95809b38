extension Result where Failure == any Error {
  /// Like `init(catching:)`, for work that suspends.
  init(awaiting body: () async throws -> Success) async {
    do {
      self = .success(try await body())
    } catch {
      self = .failure(error)
    }
  }
}
