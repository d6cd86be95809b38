import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// Lets the user at a receiver's terminal stop one transfer, and leave the others running.
struct CancelPrompt: Sendable {
  let board: TransferBoard
  let output: CommandOutput

  private var console: Console { output.console }

  /// Offers that while anything runs, until the task is cancelled.
  func run() async {
    // In a pipeline, another program may be reading the keyboard.
    guard output.isChatty, console.isLive, console.columns(of: .output) != nil else { return }
    while (try? await board.contents(when: Self.isBusy)) != nil, !Task.isCancelled {
      try? await cancelling {
        try await Task.sleep(for: CommandLimits.noticeableWait)
        if console.canAsk { try? await offerToCancel() }
        try await Promise<Void>().value
      } when: {
        try await board.contents { !Self.isBusy($0) }
      }
    }
  }

  private static func isBusy(_ contents: TransferBoard.Contents) -> Bool {
    contents.entries.contains(where: \.isRunning)
  }

  private func offerToCancel() async throws {
    while true {
      try await console.waitForKey("c", hint: "Press c to cancel a transfer")
      let seen = Locked<UInt64?>(nil)
      let lists = AsyncStream<[PickerItem<Transfer>]> { [board] in
        let last = seen.withLock { $0 }
        guard let contents = try? await board.contents(when: { $0.revision != last }) else { return nil }
        seen.withLock { $0 = contents.revision }
        return contents.entries.filter(\.isRunning).map { entry in
          PickerItem(
            entry.transfer, id: "\(entry.number ?? 0)", title: entry.transfer.headline,
            detail: "from \(entry.transfer.peer.text)")
        }
      }
      do {
        for transfer in try await console.pick(Picker(title: "Cancel", placeholder: ""), from: lists) {
          transfer.cancel()
        }
      } catch ConsoleError.dismissed {}
    }
  }
}
