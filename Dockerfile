FROM python:3.11-slim

# LightGBM needs OpenMP. The fonts let the PDF show Chinese, Japanese and Korean names.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY requirements.txt constraints.txt ./
RUN pip install --no-cache-dir -c constraints.txt -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . && useradd --create-home --uid 1000 edufair

USER edufair
WORKDIR /home/edufair

# Inside the container this must be every interface. Publish it to loopback only:
#   docker run --rm -p 127.0.0.1:8501:8501 edufair
ENV STREAMLIT_SERVER_ADDRESS=0.0.0.0
EXPOSE 8501
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
CMD ["edufair", "--port", "8501", "--no-browser"]
