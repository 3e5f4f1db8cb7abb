"""Made-up secrets to put into inputs, and a search for them in outputs."""

import random
import string

# Each has a gap for the random part, and is recognised wherever it stands.
SHAPES = [
    "sk-ant-api03-{}",
    "sk-proj-{}",
    "ghp_{}",
    "github_pat_11_{}",
    "glpat-{}",
    "xoxb-123456-{}",
    "AIza{}",
    "hf_{}",
    "sk_live_{}",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIi.{}",
    "postgres://admin:{}@db.example.com/app",
    "https://hooks.slack.com/services/T01/B01/{}",
    "https://example.com/api?key={}",
    "https://example.com/api?a=1&access_token={}",
    "-H 'Authorization: Bearer {}'",
    "-H 'Authorization: Basic {}'",
    "-H 'X-Api-Key: {}'",
    "PGPASSWORD={}",
    'DEPLOY_TOKEN="{}"',
    "--password {}",
    "curl -u admin:{}",
    "mysql -uroot -p{}",
    "docker login -u me -p {}",
    "redis-cli -h db -a {}",
    "aws configure set aws_secret_access_key {}",
    "run --key {}",
    "SECRET_KEY_BASE={}",
    "DB_PW=%{}",
    "-H 'X-Auth: {}'",
    "-H 'Cookie: theme=dark; sid={}'",
    "https://n8n.example.com/webhook/{}",
    "https://example.com/api/mcp/s/{}/mcp",
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
]


class Planter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.planted = []

    def value(self):
        letters = self.random.choices(string.ascii_letters + string.digits, k=self.random.randint(24, 70))
        self.planted.append("7" + "".join(letters))
        return self.planted[-1]

    def shaped(self):
        """After a run of words, so that excerpts are cut at every place in it."""
        return "so " * self.random.randint(0, 18) + self.random.choice(SHAPES).format(self.value())

    def leaks(self, text):
        """The lines that hold six characters in a row of any secret."""
        parts = {value[n : n + 6] for value in self.planted for n in range(len(value) - 5)}
        return [line for line in text.splitlines() if any(part in line for part in parts)]
