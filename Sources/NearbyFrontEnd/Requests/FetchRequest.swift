import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
package import NearbyTransfer

/// What `nearget` is asked to do, checked for sense.
package struct FetchRequest: Sendable {
  package enum Action: Sendable {
    /// Completes the last word of a shell's line. The sharer is the one to ask if the line names none.
    case complete(line: [UInt8], sharer: String?)
    case listSharers(within: Duration)
    case list(RelativePath?, at: Recipient)
    /// No paths are everything, and nil leaves them to the user. So does a nil sharer.
    case fetch([RelativePath]?, from: Recipient?)
    /// Writes one file to standard output.
    case print(RelativePath, from: Recipient?)
  }

  package let action: Action
  package let folder: LocalPath
  package private(set) var exclusions: [[UInt8]] = []
  package private(set) var options: Sender.Options
  package private(set) var inbox: Inbox.Options

  package init(_ setup: Setup) throws {
    let given = setup.options
    folder = LocalPath(bytes: given.bytes(.fetchFolder) ?? Array(".".utf8))
    (options, inbox) = (setup.askingOptions, setup.inbox)
    (options.transfer.intent, options.transfer.features) = (given.intent, given.features)
    options.transfer.removalLimit = given.removalLimit
    if let retry = given.time(.retry) { options.transfer.retryTime = retry }
    options.transfer.rateLimit = given.size(.limit)
    if given.has(.dryRun) {
      (options.transfer.intent, inbox.forgetsMissingDisks) = (given.trialIntent, false)
    }
    if given.has(.stdout) { (options.transfer.retryTime, options.transfer.features) = (.zero, []) }

    if let line = given.bytes(.complete) {
      action = .complete(line: line, sharer: given.text(.sharer))
      return
    }
    try given.refuseRemoteOperandsOfFetch()
    let paths = try Self.paths(in: given, canAsk: setup.user.canAsk)
    let sharer = given.text(.sharer).map { Recipient($0) }
    if given.has(.listShares) {
      action =
        sharer.map { .list(paths.first, at: $0) }
        ?? .listSharers(within: setup.lookingTime(usually: FrontEndLimits.defaultListWait))
    } else if given.has(.stdout) {
      action = .print(paths[0], from: sharer)
    } else {
      var listing = Source.Options()
      try listing.addExclusions(from: given)
      exclusions = listing.patternLists.flatMap(\.lines).filter { !$0.isEmpty && $0[0] != UInt8(ascii: "#") }
      let browses = paths.isEmpty && setup.user.canAsk && !given.has(.json)
      action = .fetch(browses ? nil : paths.contains(.top) ? [] : paths, from: sharer)
    }
  }

  private static func paths(in options: OptionValues, canAsk: Bool) throws -> [RelativePath] {
    let (lists, picks) = (options.has(.listShares), options.bytes(.sharer) == nil)
    let rules: [(isBroken: Bool, message: String)] = [
      (lists && picks && !options.operands.isEmpty, "--list needs --from to know whose PATH is meant"),
      (lists && options.operands.count > 1, "--list takes one PATH at most"),
      options.removalLimitRule,
      (options.has(.stdout) && options.operands.count != 1, "--stdout takes the PATH of one file"),
      (options.size(.limit) == 0, "--limit must be more than 0"),
      (options.operands.contains([]), "a PATH is empty; leave it out to fetch everything"),
      (options.time(.timeout) == .zero, "--timeout must be more than 0; 'forever' sets no limit"),
      (
        picks && !lists && !canAsk,
        "there is no terminal to choose a share on; name one with --from (--list shows them)"
      ),
      (
        options.has(.verify) && !canAsk,
        "--verify needs a terminal to ask on; in a script, give the sharer's whole ID to --from"
      ),
    ]
    try UsageError.checking(rules)
    return try options.operands.map { operand in
      do { return try RelativePath(asTyped: operand) } catch {
        throw UsageError("the PATH \(BytePath(operand)) will not do: \(error)")
      }
    }
  }
}
