import NearbySystem

extension Link {
  /// Closes the pipe now. A nil cause is a connection that simply ended.
  func abort(because cause: (any Error)? = nil) { update { $0.lose(because: cause) } }

  /// Disconnects a peer that broke the protocol.
  func reject(_ fault: MalformedData) { update { $0.reject(fault) } }

  /// Says goodbye and closes the pipe now, for a link on which nothing was written that matters.
  func dismiss(saying goodbye: Goodbye) { update { $0.dismiss(saying: goodbye) } }

  /// Ends the link with a goodbye. `scope` then waits for the peer to have read everything: for as long as a
  /// slow link takes, unless the calling task is cancelled.
  func close(saying goodbye: Goodbye, in scope: TaskScope) {
    let isLingering = update { state in
      let wasLive = state.multiplexer.ending == nil
      state.close(saying: goodbye)
      return wasLive && state.transport != nil
    }
    guard isLingering else { return }
    let patience = Task.isCancelled ? nil : Limits.silence
    scope.run { await withoutCancellation { await self.linger(stallingAtMost: patience) } }
  }

  /// Waits for the end, and returns its reason.
  var ending: NearbyError {
    get async throws { try await wait { $0.multiplexer.ending } }
  }

  /// Waits until the pipe is closed, which after a goodbye is later than the end.
  @Sendable func waitForRelease() async throws {
    while let news = update({ $0.transport == nil ? nil : $0.nextNews() }) { try await news.value }
  }

  /// Closing a socket with unread bytes resets the connection and destroys what it had yet to send.
  /// So the peer closes first, which it does on reading the goodbye.
  private func linger(stallingAtMost patience: Duration?) async {
    _ = try? await withTimeoutAfterDelivery(Limits.goodbye, stallingAtMost: patience, waitForRelease)
    abort()
  }
}
