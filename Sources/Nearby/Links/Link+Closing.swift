import NearbySystem

extension Link {
  /// Closes the socket now. A nil cause is a connection that simply ended.
  func abort(because cause: (any Error)? = nil) { update { $0.lose(because: cause) } }

  /// Disconnects a peer that broke the protocol.
  func reject(_ fault: MalformedData) { update { $0.reject(fault) } }

  /// Says goodbye and closes the socket now, for a link on which nothing was written that matters.
  func dismiss(saying goodbye: Goodbye) { update { $0.dismiss(saying: goodbye) } }

  /// Ends the link with a goodbye. `scope` then waits, briefly, for the peer to have read everything.
  func close(saying goodbye: Goodbye, in scope: TaskScope) {
    let isLingering = update { state in
      let wasLive = state.multiplexer.ending == nil
      state.close(saying: goodbye)
      return wasLive && state.transport != nil
    }
    if isLingering { scope.run { await withoutCancellation(self.linger) } }
  }

  /// Waits for the end, and returns its reason.
  var ending: NearbyError {
    get async throws { try await wait { $0.multiplexer.ending } }
  }

  /// Closing a socket with unread bytes resets the connection and destroys what it had yet to send.
  /// So the peer closes first, which it does on reading the goodbye.
  @Sendable private func linger() async {
    _ = try? await withTimeout(Limits.goodbye) {
      while let news = self.update({ $0.transport == nil ? nil : $0.nextNews() }) { try await news.value }
    }
    abort()
  }
}
