// Questions for the server. Each rejects with a message that can be shown as it is.

async function call(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is cgt serve still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

export const catalogue = () => call("catalogue");

export const ask = (topic, question) =>
  call(topic, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(question),
  });
