// Passes OpenCode's events to 'skillz hook', and its answers back to the model.
import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"

const program = "skillz"

export const Skillz = async ({ directory, client }) => {
  // A hook that fails or is missing answers nothing, and the session goes on.
  const hook = (event, sessionID, fields) =>
    new Promise((resolve) => {
      const child = execFile(program, ["hook", event, "--host", "opencode"], { cwd: directory, timeout: 10000 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout))
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ session_id: sessionID, cwd: directory, ...fields }))
    })

  const failed = new Set() // Sessions whose turn was aborted, or ended in an error.
  const subagents = new Set()

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      failed.delete(sessionID)
      const { additionalContext: text } = await hook("prompt", sessionID)
      if (text) {
        // Parts are ordered by id, and this one sorts after OpenCode's own.
        const id = "prt_z" + randomUUID().replaceAll("-", "")
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
      }
    },

    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const result = typeof output?.output === "string" ? output.output : undefined
      const { additionalContext } = await hook("post-tool", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: result?.slice(0, 4096),
      })
      if (additionalContext && result !== undefined) output.output += "\n\n" + additionalContext
    },

    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const { additionalContext } = await hook("pre-compact", sessionID)
      if (additionalContext) context.push(additionalContext)
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      if (type === "session.error") failed.add(properties.sessionID)
      if (type !== "session.idle" || subagents.has(properties.sessionID)) return
      const id = properties.sessionID
      const { reason } = await hook("stop", id, { status: failed.has(id) ? "error" : "completed" })
      // OpenCode cannot refuse a stop, so the gate's reason becomes a new message.
      if (reason && !failed.has(id)) {
        await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason }] } })
      }
    },
  }
}
